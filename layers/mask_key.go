package layers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// maskKey is the one key under which all of a project's hashes are made.
type maskKey struct {
	project.MaskKey
	// missing says why a branch lacks its head office's.
	missing error
}

func maskKeyOf(ctx context.Context, p *project.Project, store *control.Store) (maskKey, error) {
	key, settled, err := store.MaskKey(ctx, p)
	if settled || !slices.ContainsFunc(p.Feeds, func(feed *project.Feed) bool { return p.Ships(feed) && feed.Hashes() }) {
		return maskKey{MaskKey: key}, err
	}
	_, missing := p.HeadOfficeMaskKey()
	return maskKey{key, missing}, err
}

// useMaskKey comes before the feed stores a hash, or its tables forget that they had some.
func (c *custody) useMaskKey(ctx context.Context) error {
	switch {
	case !c.feed.Hashes() && !c.lock.State.Shape.Hashes():
		return nil
	case c.maskKey.missing != nil:
		return fmt.Errorf("`mask: hash` needs head office's key: %w", c.maskKey.missing)
	case c.unlocked:
		return nil
	}
	return c.control.UseMaskKey(ctx, c.maskKey.MaskKey)
}

// noHashes stands for the key in the link of a feed that needs none.
const noHashes = "none"

func (l *Loader) shippedKey(feed *project.Feed) string {
	if !feed.Hashes() {
		return noHashes
	}
	return l.maskKey.Fingerprint()
}

// foreign tells whether a bundle's hashes were made under another key than this project's. One of format 10 names none.
func (l *Loader) foreign(feed *project.Feed, link control.Link) bool {
	if link.MaskKey == "" {
		return link.Sequence > 0 && feed.Hashes()
	}
	return link.MaskKey != noHashes && link.MaskKey != l.maskKey.Fingerprint()
}

// ForeignHashes names the branches whose rows in a gathered feed have hashes that match no other branch's.
func (l *Loader) ForeignHashes(feed *project.Feed, s control.Snapshot) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Received)), func(branch string) bool { return !l.foreign(feed, s.Received[branch]) })
}

// Rehash says how a branch comes to have head office's key.
const Rehash = "give the branch a new token, load its sources into a project of a new `name`, and run `decant branch ship --anew` there"

// refuseForeign keeps hashes of two keys out of one feed.
func (c *custody) refuseForeign(s *Shipment) error {
	if c.foreign(c.feed, s.Link) {
		return fmt.Errorf("its `mask: hash` has another key than head office's, so one value would count as two; %s", Rehash)
	} else if s.Anew && len(s.Away) > 0 && c.foreign(c.feed, c.snapshot().Received[s.Branch]) {
		return errors.New("the months that the branch has archived would keep their hashes of another key; restore them there, and ship anew")
	}
	return nil
}
