package layers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// ArchivedRows is one file of the archive, ready to be read.
type ArchivedRows struct {
	Manifest control.Manifest
	// Each calls visit with blocks that have the columns of the manifest's schema.
	Each func(ctx context.Context, visit func([]*warehouse.Vector) error) error
}

// RestoreMonth brings all files of an archived month back, all at once, and holds the month until a time.
// The rows get their old places, so their keys find them again. Of a month that is restored already, it only lengthens the hold.
func (l *Loader) RestoreMonth(ctx context.Context, feed *project.Feed, month control.Month, files []ArchivedRows, until time.Time) error {
	return l.withMigrated(ctx, feed, func(ctx context.Context, c *custody) error {
		entry := c.snapshot().Archived[month]
		if entry.Away() {
			if err := c.bringBack(ctx, month, files); err != nil {
				return errors.Join(err, c.sweep(ctx))
			}
		}
		if until.After(entry.RestoredUntil) {
			entry.RestoredUntil = until.UTC()
		}
		s := c.snapshot().With(month, entry)
		s.Transit = nil
		c.options.Progress.Step("commit month")
		if err := c.show(ctx, s); err != nil {
			return err
		}
		c.options.Progress.Step("roll month up")
		return errors.Join(c.sweep(ctx), c.recoverDerived(ctx, s))
	})
}

// bringBack attaches the files' rows to DW, where they stay hidden.
func (c *custody) bringBack(ctx context.Context, month control.Month, files []ArchivedRows) error {
	s := c.snapshot()
	staged, err := c.stageMonth(ctx, s.Archived[month], files)
	if err != nil {
		return err
	}
	s.Transit = &control.Transit{Month: month, Through: s.Archived[month].Through}
	if err := c.show(ctx, s); err != nil {
		return err
	}
	c.options.Progress.Step("attach month")
	if err := c.warehouse.Attach(ctx, staged, c.rows); err != nil {
		return err
	}
	return c.verify(ctx, Attachment{From: staged, To: c.rows, Where: c.inTransit(s.Transit), Identity: "_attempt, _row"})
}

// stageMonth puts the rows of all of a month's files into a scratch table of DW's shape.
func (c *custody) stageMonth(ctx context.Context, entry control.Archived, files []ArchivedRows) (warehouse.Table, error) {
	staged := c.inSTG("restored")
	if !slices.EqualFunc(files, entry.Files, func(file ArchivedRows, key string) bool { return file.Manifest.Key == key }) {
		return staged, errors.New("its files have changed meanwhile; try again")
	}
	if err := c.createLike(ctx, staged, c.rows); err != nil {
		return staged, err
	}
	var want int64
	for _, file := range files {
		c.options.Progress.Step("stage file")
		if err := c.stageArchived(ctx, file, staged); err != nil {
			return staged, fmt.Errorf("%s: %w", file.Manifest.Key, err)
		}
		want += file.Manifest.Rows
	}
	if got, err := c.warehouse.Count(ctx, staged.String()); err != nil || got != want {
		return staged, errors.Join(err, fmt.Errorf("%d of %d rows were staged", got, want))
	}
	return staged, nil
}

// stageArchived proves a file's rows against its manifest, and then gives them the feed's present shape.
func (c *custody) stageArchived(ctx context.Context, file ArchivedRows, staged warehouse.Table) error {
	m, read := file.Manifest, c.inSTG("archived")
	var values []string
	for _, field := range c.feed.Fields {
		switch at := slices.IndexFunc(m.Schema, func(old project.Field) bool { return old.Name == field.Name }); {
		case at < 0:
			values = append(values, "NULL")
		case !holds(field, &m.Schema[at]):
			return fmt.Errorf("it has %q as %s, which %s cannot hold; give the column another name", field.Name, m.Schema[at].TypeText(), field.TypeText())
		case field.Masked() && !m.Schema[at].Masked():
			values = append(values, c.masked(field))
		default:
			values = append(values, warehouse.Name(field.Name))
		}
	}
	if c.feed.Time == "" {
		values = append(values, loadedAt)
	}
	if err := c.readArchived(ctx, file, read); err != nil {
		return err
	}
	return c.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, _attempt, _file, _row FROM %s",
		staged, c.storedColumns(), strings.Join(values, ", "), read), warehouse.Drop(read))
}

// readArchived makes a table of a file's rows as they are, and proves them against its manifest.
func (c *custody) readArchived(ctx context.Context, file ArchivedRows, read warehouse.Table) error {
	m := file.Manifest
	var columns []string
	for _, old := range m.Schema {
		columns = append(columns, columnDefinition(&old, c.feed.Zone))
	}
	err := c.warehouse.Exec(ctx, createHeap(read, columns...))
	if err == nil {
		err = c.insertArchived(ctx, file, read)
	}
	if err != nil {
		return err
	}
	if got, err := c.figuresOf(ctx, "SELECT * FROM "+read.String(), m.Schema); err != nil {
		return err
	} else if !got.Equal(m.Figures) {
		return errors.New("its rows do not come to the count, sums and checksums of its manifest")
	}
	return nil
}

func (c *custody) insertArchived(ctx context.Context, file ArchivedRows, into warehouse.Table) error {
	end := io.EOF
	next, stop := iter.Pull(func(yield func(warehouse.Block) bool) {
		err := file.Each(ctx, func(vectors []*warehouse.Vector) error {
			if !yield(c.warehouse.BlockOf(vectors)) {
				return context.Canceled
			}
			return nil
		})
		if err != nil {
			end = errors.New(err.Error()) // a wrapped io.EOF would pass for the end of the rows
		}
	})
	defer stop()
	return c.warehouse.Insert(ctx, into, func() (warehouse.Block, error) {
		if block, more := next(); more {
			return block, nil
		}
		return warehouse.Block{}, end
	})
}
