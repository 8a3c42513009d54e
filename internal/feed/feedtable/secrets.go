package feedtable

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Secrets are the keys of a project's hashes.
type Secrets struct {
	// Hash keys those of rows and keys, and encrypts the kept input.
	Hash [16]byte
	// MaskKey is the one key of `mask: hash`, and MaskKeyMissing says why a branch lacks its head office's.
	MaskKey        project.MaskKey
	MaskKeyMissing error
}

// ReadSecrets gives those of a project.
func ReadSecrets(ctx context.Context, p *project.Project, store *control.Store) (k Secrets, err error) {
	if k.Hash, err = store.Secret(ctx); err != nil {
		return k, err
	}
	var decided bool
	k.MaskKey, decided, err = store.MaskKey(ctx, p)
	if !decided && slices.ContainsFunc(p.Feeds, func(feed *project.Feed) bool { return p.Ships(feed) && feed.Hashes() }) {
		_, k.MaskKeyMissing = p.HeadOfficeMaskKey()
	}
	return k, err
}

// The purposes of keyed hashes.
const (
	HashOfKey = iota + 1
	HashOfRow
)

// HashKey is the project's secret as the first argument of a keyed hash. Each purpose gets its own.
func (k Secrets) HashKey(purpose byte) string {
	key := k.Hash
	key[0] ^= purpose
	return sipKey(key)
}

func sipKey(key [16]byte) string {
	return fmt.Sprintf("(toUInt64(0x%016x), toUInt64(0x%016x))", binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint64(key[8:]))
}

// noHashes stands for the key in the link of a feed that needs none.
const noHashes = "none"

// ShippedKey names the mask key in a feed's bundles.
func (k Secrets) ShippedKey(feed *project.Feed) string {
	if !feed.Hashes() {
		return noHashes
	}
	return k.MaskKey.Fingerprint()
}

// Foreign tells whether a bundle's hashes were made under another key than this project's. One of format 10 names none.
func (k Secrets) Foreign(feed *project.Feed, link control.Link) bool {
	if link.MaskKey == "" {
		return link.Sequence > 0 && feed.Hashes()
	}
	return link.MaskKey != noHashes && link.MaskKey != k.MaskKey.Fingerprint()
}

// ForeignHashes names the branches whose rows in a gathered feed have hashes that match no other branch's.
func (k Secrets) ForeignHashes(feed *project.Feed, s control.Snapshot) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Received)), func(branch string) bool { return !k.Foreign(feed, s.Received[branch]) })
}

// Rehash says how a branch comes to have head office's key.
var Rehash = message.New("mask.advice_rehash")
