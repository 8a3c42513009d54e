package branch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
)

// Pulled is something that a branch has from head office now.
type Pulled struct {
	Kind string `json:"kind" enum:"component,dictionary,standard,replaced" doc:"replaced is the copy of a file of the branch's own that was overwritten."`
	Name string `json:"name" doc:"The standard's is its number, and a copy's is its path."`
}

// The kinds of Pulled that are no definition.
const (
	KindStandard = "standard"
	KindReplaced = "replaced"
)

// Pulling says how to pull.
type Pulling struct {
	standard.Consent
	// Disk is a folder to use in place of head office's connection.
	Disk string
	// Open gives an Office with stores in place of one without. It is called only if head office has published a version.
	Open func() (Office, error)
}

// Pull writes head office's dictionaries, components and newest version into the project's files, and tells head office what the branch then runs.
// The next run loads by them. If it refuses the version, it takes the rest, and its error has a *standard.Refusal.
func (o Office) Pull(ctx context.Context, how Pulling) (pulled []Pulled, err error) {
	key, err := o.key()
	if err != nil {
		return nil, err
	}
	from, err := o.transport(how.Disk)
	if err != nil {
		return nil, err
	} else if from == nil {
		return nil, project.Usage("branch.pull_from_where")
	}
	defer from.Close()
	err = o.inScratch(func(dir string) error {
		name, manifest := filepath.Join(dir, ".bundle"), standards{}
		err := persist(ctx, func() error {
			return from.standards(ctx, func(content io.Reader) error { return save(name, content) })
		})
		if err == nil {
			err = unpackStandards(name, key, &manifest)
		}
		if err != nil {
			return fmt.Errorf("fetch the standards: %w", err)
		}
		if o.Control == nil && manifest.Version.Number > 0 {
			if o, err = how.Open(); err != nil {
				return err
			}
		}
		pulled, err = o.adopt(ctx, dir, manifest, how.Consent)
		if o.Control != nil && o.requireNoPause(ctx) == nil {
			_ = o.sendInventory(ctx, from, how.Disk != "") // a disk may be read-only, and each shipment tries again
		}
		return err
	})
	return pulled, err
}

func save(name string, content io.Reader) error {
	return export.WriteFile(name, func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	})
}

// unpackStandards writes each dictionary's entries beside the bundle.
func unpackStandards(name string, key []byte, manifest *standards) error {
	content, err := openBundle(name, key, manifest)
	if err != nil {
		return err
	}
	return errors.Join(content.eachChunk(func(part string, chunk []byte) error {
		if err := project.CheckFeedName(part); err != nil {
			return err
		}
		file, err := os.OpenFile(filepath.Join(filepath.Dir(name), part), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
		if err != nil {
			return err
		}
		_, err = file.Write(chunk)
		return errors.Join(err, file.Sync(), file.Close())
	}), content.Close())
}

func (s standards) offer() (offer standard.Offer, err error) {
	if offer.Unnumbered, err = standard.Unpack([]byte(s.Components)); err != nil {
		return offer, err
	}
	for name, text := range s.Dictionaries {
		offer.Unnumbered["dictionaries/"+name+".yaml"] = []byte(standard.PulledMark + "\n" + text)
	}
	offer.Version, offer.Timezone = s.Version, s.Timezone
	return offer, nil
}

// reread sets the Office's project to the files as they are, which a job or a server may have read long ago.
func (o *Office) reread(ctx context.Context) error {
	var describer project.Describer
	if o.Drafts != nil {
		describer = o.Drafts.Describer(ctx)
	}
	p, err := project.LoadWith(o.Project.Dir, describer)
	if err == nil {
		o.Project = p
	}
	return err
}

// adopt leaves the Office with the project as it then is. It writes no file that has not changed, so that `serve` need not start again.
func (o *Office) adopt(ctx context.Context, dir string, manifest standards, consent standard.Consent) (pulled []Pulled, err error) {
	turn := flock.New(o.folder("pull.lock"))
	if _, err := turn.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = turn.Close() }()
	offer, err := manifest.offer()
	if err = errors.Join(err, o.reread(ctx)); err != nil {
		return nil, err
	}
	outcome, err := standard.Taker{Project: o.Project, Stores: o.Drafts, Scratch: dir, Consent: consent, Now: time.Now().In(o.Project.Zone)}.Decide(ctx, offer)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(offer.Unnumbered)) {
		name := strings.TrimSuffix(path.Base(file), ".yaml")
		if outcome.Unfit != nil {
			break
		} else if path.Dir(file) == "components" {
			pulled = append(pulled, Pulled{"component", name})
			continue
		}
		if err := errors.Join(os.MkdirAll(o.Project.Path("standards"), 0o755), os.Rename(filepath.Join(dir, name), o.Project.Path(method.EntriesOf(name)))); err != nil {
			return nil, err
		}
		pulled = append(pulled, Pulled{"dictionary", name})
	}
	if err := outcome.Commit(); err != nil {
		return nil, err
	}
	o.Project = outcome.Project
	if outcome.Version > 0 && outcome.Refused == nil {
		pulled = append(pulled, Pulled{KindStandard, fmt.Sprint(outcome.Version)})
	}
	for _, copied := range slices.Sorted(maps.Values(outcome.Kept)) {
		pulled = append(pulled, Pulled{KindReplaced, copied})
	}
	if outcome.Refused != nil {
		return pulled, errors.Join(outcome.Refused, outcome.Unfit)
	}
	return pulled, nil
}
