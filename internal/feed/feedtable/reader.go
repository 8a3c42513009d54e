package feedtable

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Ledger is the part of the control store that readers need.
type Ledger interface {
	Feed(ctx context.Context, name string) (control.FeedState, error)
	Feeds(ctx context.Context) (map[string]control.FeedState, error)
	Batch(ctx context.Context, id int64) (*control.Batch, error)
	Batches(ctx context.Context, filter control.BatchFilter) ([]*control.Batch, error)
	SinceLastLoad(ctx context.Context, feed string) ([]*control.Batch, error)
	DatedFiles(ctx context.Context, feed *project.Feed, after uint32) ([]*control.DatedFile, error)
	Thinned(ctx context.Context, feed string) (map[uint32]bool, error)
	LastBatchBefore(ctx context.Context, feed string, moment time.Time) (int64, error)
	MayHaveRejects(ctx context.Context, feed string, after, through int64) (bool, error)
}

// Reader reads a project's feeds. Nothing that it holds can take a lock or change a table.
type Reader struct {
	Project   *project.Project
	Warehouse warehouse.Reader
	Ledger    Ledger
	Secrets   Secrets
	// AsRebuilt takes a feed that waits for a rebuild for an empty one that fits its file, so that the file can be checked.
	AsRebuilt bool
}

// Contents are a feed's published rows as of one moment, with the columns that its file gives it now.
// A change to the file that no load has applied yet is applied as the rows are read.
type Contents struct {
	control.Snapshot
	// Since is the last attempt before the tables were made.
	Since   uint32
	Rebuild control.Rebuild
	Tables  Tables
}

// Rows is a parenthesised query for the rows. Beside the feed's columns it has _attempt, _file and _row.
func (c Contents) Rows() string { return c.Tables.RowsAt(c.Snapshot) }

// Published gives a feed's contents.
func (r Reader) Published(ctx context.Context, feed *project.Feed) (Contents, error) {
	state, err := r.Ledger.Feed(ctx, feed.Name)
	if err != nil {
		return Contents{}, err
	}
	return r.ContentsAt(ctx, feed, state)
}

// ContentsAt is Published for a state that has been read already.
func (r Reader) ContentsAt(ctx context.Context, feed *project.Feed, state control.FeedState) (Contents, error) {
	c := Contents{Snapshot: state.Snapshot, Tables: Of(r.Warehouse.Databases, feed).Under(state.Schema)}
	if state.Schema != nil {
		c.Since, c.Rebuild = state.Schema.Since, state.Schema.Rebuild
	}
	if Fits(feed, state.Schema) {
		return c, nil
	}
	convertible, err := r.Convertible(ctx, feed, state.Schema)
	if convertible {
		c.Tables = c.Tables.AsMigrated(*state.Schema, r.Secrets)
	} else {
		c.Tables, c.Rollups = c.Tables.AsEmpty(), nil
	}
	return c, err
}

// Catalogue has the comment of each table and view that exists.
type Catalogue map[warehouse.Table]string

// Catalogue lists the tables of one feed, or only the views of all feeds when that is nil.
func (r Reader) Catalogue(ctx context.Context, feed *project.Feed) (Catalogue, error) {
	if feed == nil {
		return r.Tables(ctx, "database = "+warehouse.Text(r.Warehouse.Published))
	}
	return r.Tables(ctx, NamedAfter(feed))
}

// NamedAfter is the condition for Tables that picks a feed's.
func NamedAfter(feed *project.Feed) string {
	return fmt.Sprintf("name IN (%s, %s) OR startsWith(name, %s)", warehouse.Text(feed.Name), warehouse.Text(project.RejectsViewPrefix+feed.Name), warehouse.Text(feed.Name+"@"))
}

// Tables lists those of the project's tables and views whose database and name meet a condition.
func (r Reader) Tables(ctx context.Context, condition string) (Catalogue, error) {
	w, existing := r.Warehouse, Catalogue{}
	query := fmt.Sprintf("SELECT database, name, comment FROM system.tables WHERE database IN (%s) AND (%s)",
		warehouse.List([]string{w.Published, w.ODS, w.STG, w.DW}, warehouse.Text), condition)
	err := w.Each(ctx, query, nil, func(row warehouse.Row) error {
		var table warehouse.Table
		var comment string
		err := row.Scan(&table.Database, &table.Name, &comment)
		existing[table] = comment
		return err
	})
	return existing, err
}

// Edits lists those that are in force for a dictionary.
func (r Reader) Edits(ctx context.Context, dictionary *project.Feed) ([]control.Edit, error) {
	loads, err := r.Ledger.SinceLastLoad(ctx, dictionary.Name)
	return EditsOf(loads), err
}

// EditsOf gives the edits in force, from a dictionary's loads since the last published one.
func EditsOf(loads []*control.Batch) []control.Edit {
	if len(loads) == 0 || loads[0].Status != control.Published {
		return nil
	}
	return loads[0].Edits
}
