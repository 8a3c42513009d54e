package layers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Replay takes the open rejects that a filter keeps through the whole path again, as they are.
// With a file that ExportRejects wrote, it takes those in the file, as a person has corrected them.
// Dictionaries that have changed are loaded first, and their batches are returned too.
func (l *Loader) Replay(ctx context.Context, feed *project.Feed, filter RejectFilter, file string) ([]*control.Batch, error) {
	return l.replay(ctx, feed, filter, &correctionFile{path: file})
}

func (l *Loader) replay(ctx context.Context, feed *project.Feed, filter RejectFilter, file *correctionFile) ([]*control.Batch, error) {
	condition, err := l.rejectCondition(ctx, feed, filter.toChange(), warehouse.Text)
	if err != nil {
		return nil, err
	}
	if feed.Dictionary {
		return nil, project.UsageError(fmt.Sprintf("%s is a dictionary, whose next load would take a replayed entry out again; mend its source, or use `decant dict set`", feed.Name))
	}
	if file.path != "" {
		if file.path, err = l.pathOf(file.path); err != nil {
			return nil, err
		}
	}
	return l.afterDictionaries(ctx, feed, func(ctx context.Context, c *custody) ([]*control.Batch, error) {
		c.scope = filter.Scope
		if file.path == "" {
			return c.retry(ctx, condition, false)
		}
		batches, err := c.replayFile(ctx, file, condition)
		if len(batches) == 0 {
			err = errors.Join(err, c.sweep(ctx))
		}
		return batches, err
	})
}

func (c *custody) replayFile(ctx context.Context, file *correctionFile, condition string) (_ []*control.Batch, err error) {
	file.mark = fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.options.Actor+"\n"+file.path)))
	if file.columns, err = correctedColumns(c.feed); err != nil {
		return nil, err
	}
	if err := c.readCorrections(ctx, file); err != nil {
		return nil, err
	}
	rows := c.rejectsToRecycle(c.openRejects(c.snapshot())+" AND "+condition, file)
	if err := c.refuseFaults(ctx, file, rows, condition); err != nil {
		return nil, err
	}
	if err := c.saySkipped(ctx, file); err != nil {
		return nil, err
	}
	return c.recycle(ctx, recycling{kind: control.KindReplay, rows: rows, cameBack: file, fingerprint: file.mark})
}

func (c *custody) retry(ctx context.Context, condition string, unasked bool) ([]*control.Batch, error) {
	return c.recycle(ctx, recycling{kind: control.KindReplay, rows: c.rejectsToRecycle(c.retriable()+" AND "+condition, nil), unasked: unasked})
}

// retriable is a query for the open rejects that may be tried again unchanged.
// A row that a later one has overtaken is not among them, nor one that its sender had no right to.
func (c *custody) retriable() string {
	query := c.openRejects(c.snapshot())
	if c.feed.Load.LatestWins() {
		query += fmt.Sprintf(" AND class != '%s' AND NOT (class = '%s' AND arrayExists(_problem -> _problem.2 = '%s', problems))", classDuplicate, classConflict, ruleScope)
	}
	return query
}

// Fix replays one open reject, among those that a filter keeps, with some of its cells changed.
// The version is the one that the person saw, or 0 for the present one.
func (l *Loader) Fix(ctx context.Context, feed *project.Feed, filter RejectFilter, id string, version uint32, cells map[string]string) ([]*control.Batch, error) {
	names := columnNames(feed)
	for name := range cells {
		if !slices.Contains(names, name) {
			return nil, project.InParameter("values", project.UsageError(project.Unknown("column", name, names)))
		}
	}
	filter.IDs, filter.State, filter.Unmasked = []string{id}, "", false
	table := &export.Table{Columns: export.Columns(append([]string{headingID, headingVersion}, names...)...)}
	err := l.Rejects(ctx, feed, filter.toChange(), func(r *Reject) error {
		row := []export.Value{export.Text(id), versionCell(cmp.Or(version, r.Version))}
		maps.Copy(r.Values, cells)
		for _, name := range names {
			row = append(row, export.Text(r.Values[name]))
		}
		return table.Row(row)
	})
	if err != nil {
		return nil, err
	} else if len(table.Rows) == 0 {
		return nil, project.InParameter("id", project.UsageError(fmt.Sprintf("%s has no open reject %q", feed.Name, id)))
	}
	var batches []*control.Batch
	err = export.WithFile("correction.csv", func(file string) (err error) {
		if err = table.Save(file); err == nil {
			batches, err = l.replay(ctx, feed, filter, &correctionFile{path: file, fromForm: true})
		}
		return err
	})
	return batches, err
}
