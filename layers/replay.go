package layers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/replay"
	"github.com/decant-etl/decant/layers/rejects"
)

func (l *Loader) replayer(c *feedtx.Locked) replay.Replayer {
	return replay.Replayer{Locked: c, Pipeline: l.intake.Pipeline}
}

// Replay takes the open rejects that a filter keeps through the whole path again, as they are.
// With a file that was exported, it takes those in the file, as a person has corrected them.
// Dictionaries that have changed are loaded first, and their batches are returned too.
func (l *Loader) Replay(ctx context.Context, feed *project.Feed, filter rejects.Filter, file string) ([]*control.Batch, error) {
	return l.replay(ctx, feed, filter, file, false)
}

func (l *Loader) replay(ctx context.Context, feed *project.Feed, filter rejects.Filter, file string, fromForm bool) ([]*control.Batch, error) {
	condition, err := l.Rejects.Condition(ctx, feed, filter.ToChange(), warehouse.Text)
	if err != nil {
		return nil, err
	}
	if feed.Dictionary {
		return nil, project.Usage("correction.dictionary", "feed", feed.Name)
	}
	if file != "" {
		if file, err = l.pathOf(file); err != nil {
			return nil, err
		}
	}
	return l.afterDictionaries(ctx, feed, func(ctx context.Context, c *feedtx.Locked) ([]*control.Batch, error) {
		replayer := l.replayer(c)
		replayer.Scope = filter.Scope
		if file == "" {
			return replayer.Rejects(ctx, condition)
		}
		return replayer.Corrections(ctx, file, fromForm, condition, func(describe func(*control.Effect) error) error {
			return l.permit(ctx, project.ApproveCorrection, feed, describe)
		})
	})
}

// Fix replays one open reject, among those that a filter keeps, with some of its cells changed.
// The version is the one that the person saw, or 0 for the present one.
func (l *Loader) Fix(ctx context.Context, feed *project.Feed, filter rejects.Filter, id string, version uint32, cells map[string]string) ([]*control.Batch, error) {
	names := feedtable.ColumnNames(feed)
	for name := range cells {
		if !slices.Contains(names, name) {
			return nil, project.InParameter("values", project.AsUsage(project.UnknownName("noun.column", name, names)))
		}
	}
	filter.IDs, filter.State, filter.Unmasked = []string{id}, "", false
	table := &export.Table{Columns: export.Columns(append([]string{rejects.HeadingID, rejects.HeadingVersion}, names...)...)}
	err := l.Rejects.List(ctx, feed, filter.ToChange(), func(r *rejects.Reject) error {
		row := []export.Value{export.Text(id), rejects.VersionCell(cmp.Or(version, r.Version))}
		maps.Copy(r.Values, cells)
		for _, name := range names {
			row = append(row, export.Text(r.Values[name]))
		}
		return table.Row(row)
	})
	if err != nil {
		return nil, err
	} else if len(table.Rows) == 0 {
		return nil, project.InParameter("id", project.Usage("reject.not_open", "feed", feed.Name, "id", id))
	}
	var batches []*control.Batch
	err = export.WithFile("correction.csv", func(file string) (err error) {
		if err = table.Save(file); err == nil {
			batches, err = l.replay(ctx, feed, filter, file, true)
		}
		return err
	})
	return batches, err
}

// Reprocess takes the rows and the open rejects of some days, both ends included, through the feed's present definition and dictionaries.
func (l *Loader) Reprocess(ctx context.Context, feed *project.Feed, from, to time.Time) ([]*control.Batch, error) {
	if feed.Dictionary {
		return nil, project.Usage("load.dictionary_reprocessed", "feed", feed.Name)
	}
	return l.afterDictionaries(ctx, feed, func(ctx context.Context, c *feedtx.Locked) ([]*control.Batch, error) {
		return l.replayer(c).Reprocess(ctx, from, to)
	})
}
