package archive

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// Rebuild adds to the catalogue each manifest that it lacks. A feed that has published nothing, as after the
// loss of the stores, also takes its months back, so that they can be restored and their keys are taken.
func (a *Archiver) Rebuild(ctx context.Context) (added int, err error) {
	err = a.alone(ctx, func(p pass) error {
		keys, err := keysUnder(ctx, p.storage, a.project.Name+"/")
		if err != nil {
			return err
		}
		catalogue, err := a.stores.Control.ArchiveFiles(ctx)
		if err != nil {
			return err
		}
		for _, key := range keys {
			name, isManifest := strings.CutSuffix(key, manifestSuffix)
			if _, known := catalogue[name+fileSuffix]; known || !isManifest {
				continue
			}
			m, err := getJSON[control.Manifest](ctx, p.storage, key, formatVersion)
			if err == nil && m.Key != name+fileSuffix {
				err = message.Error("archive.manifest_moved", "storage", p.storage, "manifest", key, "file", m.Key)
			}
			catalogue[m.Key] = control.ArchiveFile{Manifest: m}
			if err == nil {
				err = a.stores.Control.SaveArchiveFile(ctx, catalogue[m.Key])
			}
			if err != nil {
				return err
			}
			added++
		}
		if err := p.followSuccessors(ctx, catalogue); err != nil {
			return err
		}
		return p.adopt(ctx, catalogue)
	})
	return added, err
}

// adopt goes by each month's newest manifest, which names the other files that count.
func (p pass) adopt(ctx context.Context, catalogue map[string]control.ArchiveFile) error {
	successors := control.SuccessorsIn(catalogue)
	oldestFirst := slices.SortedFunc(maps.Values(catalogue), func(a, b control.ArchiveFile) int {
		return cmp.Or(a.Manifest.ArchivedAt.Compare(b.Manifest.ArchivedAt), cmp.Compare(a.Manifest.Through, b.Manifest.Through))
	})
	for _, feed := range p.project.Feeds {
		months := map[control.Month][]string{}
		for _, file := range oldestFirst {
			if m := file.Manifest; m.Feed == feed.Name && !file.Pending {
				months[m.Month] = successors.Of(append(slices.Clone(m.Follows), m.Key)...)
			}
		}
		if len(months) == 0 {
			continue
		}
		files, err := p.rowsOf(slices.Concat(slices.Collect(maps.Values(months))...), catalogue)
		if err == nil {
			err = retention.Adopt(ctx, p.feeds, feed, files)
		}
		if err != nil {
			return message.Error("archive.adoption_failed", "feed", feed.Name, "cause", err)
		}
	}
	return nil
}
