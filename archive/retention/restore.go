package retention

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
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
func RestoreMonth(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, month control.Month, files []ArchivedRows, until time.Time) error {
	return feeds.WithMigrated(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		entry := c.Snapshot().Archived[month]
		if entry.Away() {
			if err := bringBack(ctx, c, month, files); err != nil {
				return errors.Join(err, c.Sweep(ctx))
			}
		}
		if until.After(entry.RestoredUntil) {
			entry.RestoredUntil = until.UTC()
		}
		s := c.Snapshot().With(month, entry)
		s.Transit = nil
		c.Options.Progress.Step("commit month")
		if err := c.Show(ctx, s); err != nil {
			return err
		}
		c.Options.Progress.Step("roll month up")
		return errors.Join(c.Sweep(ctx), c.RecoverParticipants(ctx, s))
	})
}

// bringBack attaches the files' rows to DW, where they stay hidden.
func bringBack(ctx context.Context, c *feedtx.Locked, month control.Month, files []ArchivedRows) error {
	s := c.Snapshot()
	staged, err := stageMonth(ctx, c, s.Archived[month], files)
	if err != nil {
		return err
	}
	s.Transit = &control.Transit{Month: month, Through: s.Archived[month].Through}
	if err := c.Show(ctx, s); err != nil {
		return err
	}
	c.Options.Progress.Step("attach month")
	if err := c.Warehouse.Attach(ctx, staged, c.Tables.Rows); err != nil {
		return err
	}
	return c.Verify(ctx, feedtx.Attachment{From: staged, To: c.Tables.Rows, Where: c.Tables.InTransit(s.Transit), Identity: "_attempt, _row"})
}

// stageMonth puts the rows of all of a month's files into a scratch table of DW's layout.
func stageMonth(ctx context.Context, c *feedtx.Locked, entry control.Archived, files []ArchivedRows) (warehouse.Table, error) {
	staged := c.Scratch(c.Warehouse.STG, 0, "restored")
	if !slices.EqualFunc(files, entry.Files, func(file ArchivedRows, key string) bool { return file.Manifest.Key == key }) {
		return staged, message.Error("archive.files_changed")
	}
	if err := c.CreateLike(ctx, staged, c.Tables.Rows); err != nil {
		return staged, err
	}
	var want int64
	for _, file := range files {
		c.Options.Progress.Step("stage file")
		if err := stageArchived(ctx, c, file, staged); err != nil {
			return staged, fmt.Errorf("%s: %w", file.Manifest.Key, err)
		}
		want += file.Manifest.Rows
	}
	if got, err := c.Warehouse.Count(ctx, staged.String()); err != nil || got != want {
		return staged, errors.Join(err, message.Error("archive.staged_count_differs", "staged", got, "rows", want))
	}
	return staged, nil
}

// stageArchived proves a file's rows against its manifest, and then gives them the feed's present schema.
func stageArchived(ctx context.Context, c *feedtx.Locked, file ArchivedRows, staged warehouse.Table) error {
	m, read := file.Manifest, c.Scratch(c.Warehouse.STG, 0, "archived")
	var values []string
	for _, field := range c.Feed.Fields {
		switch at := slices.IndexFunc(m.Schema, func(old project.Field) bool { return old.Name == field.Name }); {
		case at < 0:
			values = append(values, "NULL")
		case !feedtable.Holds(field, &m.Schema[at]):
			return message.Error("archive.type_too_narrow", "column", field.Name, "type", m.Schema[at].TypeText(), "ours", field.TypeText())
		case field.Masked() && !m.Schema[at].Masked():
			values = append(values, c.Reader.Secrets.Masked(field))
		default:
			values = append(values, warehouse.Name(field.Name))
		}
	}
	if c.Feed.Time == "" {
		values = append(values, feedtable.LoadedAt)
	}
	if err := readArchived(ctx, c, file, read); err != nil {
		return err
	}
	return c.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, _attempt, _file, _row FROM %s",
		staged, c.Tables.StoredColumns(), strings.Join(values, ", "), read), warehouse.Drop(read))
}

// readArchived makes a table of a file's rows as they are, and proves them against its manifest.
func readArchived(ctx context.Context, c *feedtx.Locked, file ArchivedRows, read warehouse.Table) error {
	m := file.Manifest
	var columns []string
	for _, old := range m.Schema {
		columns = append(columns, feedtable.ColumnDefinition(&old, c.Feed.Zone))
	}
	err := c.Warehouse.Exec(ctx, feedtable.CreateHeap(read, columns...))
	if err == nil {
		err = insertArchived(ctx, c, file, read)
	}
	if err != nil {
		return err
	}
	if got, err := figuresOf(ctx, c.Warehouse, "SELECT * FROM "+read.String(), m.Schema); err != nil {
		return err
	} else if !got.Equal(m.Figures) {
		return message.Error("archive.figures_differ")
	}
	return nil
}

func insertArchived(ctx context.Context, c *feedtx.Locked, file ArchivedRows, into warehouse.Table) error {
	end := io.EOF
	next, stop := iter.Pull(func(yield func(warehouse.Block) bool) {
		err := file.Each(ctx, func(vectors []*warehouse.Vector) error {
			if !yield(c.Warehouse.BlockOf(vectors)) {
				return context.Canceled
			}
			return nil
		})
		if err != nil {
			end = errors.New(err.Error()) // a wrapped io.EOF would pass for the end of the rows
		}
	})
	defer stop()
	return c.Warehouse.Insert(ctx, into, func() (warehouse.Block, error) {
		if block, more := next(); more {
			return block, nil
		}
		return warehouse.Block{}, end
	})
}

// RefillMonth gives the derived tables that lack an archived month the rows of its files, which stay out of DW.
func RefillMonth(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, month control.Month, files []ArchivedRows) error {
	return feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		return errors.Join(refill(ctx, c, month, files), c.Sweep(ctx))
	})
}

func refill(ctx context.Context, c *feedtx.Locked, month control.Month, files []ArchivedRows) error {
	s := c.Snapshot()
	if !s.Rollups.Lack(month) || c.Pending != nil { // its KPIs may need columns that the next load adds
		return nil
	}
	staged, err := stageMonth(ctx, c, s.Archived[month], files)
	if err != nil {
		return err
	}
	withLateRows := fmt.Sprintf("(SELECT %s FROM %s UNION ALL %s)", c.Tables.StoredColumns(), staged, c.Tables.LiveRows(s, c.Tables.StoredColumns()))
	for _, participant := range c.Options.Participants {
		if s.Rollups, err = participant.Refill(ctx, c.Feed, s, month, withLateRows); err != nil {
			return err
		}
	}
	return c.Show(ctx, s)
}
