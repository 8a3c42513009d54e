package layers

import (
	"context"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// Derived is a set of tables that follow a feed, such as rollups. All calls come under the feed's lock.
//
// Every change, an undo too, is a new attempt, so derived tables only ever grow forward. Their rows
// carry the attempt that wrote them, and count when that is at most a snapshot's mark and not abandoned.
type Derived interface {
	// Recover brings the tables in line with the feed's definitions and its snapshot.
	Recover(ctx context.Context, feed *project.Feed, now control.Snapshot) error
	// Stage writes what follows from a change into scratch tables, and says where they are to be attached.
	Stage(ctx context.Context, change *Change) ([]Attachment, error)
	// Test gives the reasons, if any, to hold a staged change. An undo or a release is not tested.
	Test(ctx context.Context, change *Change) ([]string, error)
}

// Change is an attempt that is staged and not yet published. Its queries are parenthesised,
// and have the columns that Rows has.
type Change struct {
	Feed *project.Feed
	// Batch has the accounts so far. It is nil for an undo.
	Batch         *control.Batch
	Before, After control.Snapshot
	// Rows is the whole feed as it will be.
	Rows string
	// Added and Removed are the difference. Either is empty when it has no rows.
	Added, Removed string
	// Swapped is set when all rows are exchanged; Added is then Rows, and Removed is empty.
	Swapped bool

	stg string
}

// Scratch names a table that is dropped when the attempt ends.
func (c *Change) Scratch(name string) warehouse.Table {
	return warehouse.Table{Database: c.stg, Name: scratchName(c.Feed, c.After.Mark, "derived-"+name)}
}

// Attachment is a staged table whose parts are linked into a lasting one.
type Attachment struct {
	From, To warehouse.Table
	// Where picks the attached rows out of To, and Identity lists columns that tell them apart.
	// The two tables must then agree in count and checksum.
	Where, Identity string
}
