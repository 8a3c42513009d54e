package transform

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// Batch builds the statements that take one batch from ODS_TMP to its staged tables.
type Batch struct {
	Plan    *Plan
	Tables  feedtable.Tables
	Batch   *control.Batch
	Attempt uint32
	// ODS has the rows as they were read, and Verdicts one for each row that is not simply loaded.
	// Once a snapshot has been compared with DW, ODS has only the rows that may differ, and All has the others too.
	ODS, All, Verdicts warehouse.Table
	// InMemory is set while All lies in ClickHouse's memory. The verdicts then do too.
	InMemory bool
	// NoVerdicts is set while no row has one, and their table does not exist.
	NoVerdicts bool
	// Decisions is set where the rows rank by date. Spans has the days of each file's rows that no decision places.
	Decisions warehouse.Table
	Spans     []dated.Span
	// ManyVerdicts is set once there may be millions. They are then looked up in a bitmap, which is slower than a hash set and far smaller.
	ManyVerdicts bool
}

// RowsRead counts those of all the batch's files.
func (b *Batch) RowsRead() (rows int64) {
	for _, file := range b.Batch.Files {
		rows += file.Counts.Read
	}
	return rows
}

// blockRows is how many rows of a large batch are sorted and written at once.
const blockRows = 100_000

// IsLarge tells whether the batch takes several blocks.
func (b *Batch) IsLarge() bool { return b.RowsRead() > 2*blockRows }

// Sorting has ClickHouse sort and write a large batch on several cores. Its blocks are small enough to stay
// in the processor's cache, and grow only so that no month gets too many parts.
func (b *Batch) Sorting() warehouse.Settings {
	const mostBlocks = 256
	// A block is held several times over while it is sorted, so a wide one must end sooner.
	settings := warehouse.Settings{"min_insert_block_size_bytes": fmt.Sprint(128 << 20)}
	if b.IsLarge() {
		maps.Copy(settings, warehouse.Settings{
			"max_insert_threads": "4", "min_insert_block_size_rows": fmt.Sprint(max(blockRows, b.RowsRead()/mostBlocks)),
			// Each part of ODS_TMP is read whole and in one step: nearly all of it is wanted, and pieces would only be copied together again.
			"max_block_size": "131072", "preferred_block_size_bytes": fmt.Sprint(16 << 20), "optimize_move_to_prewhere": "0",
		})
	}
	return settings
}

// Rows is a parenthesised query for those of the batch that meet a condition, with all that the steps add.
func (b *Batch) Rows(condition string) string { return b.Plan.Over(b.ODS, condition) }

// Judged is SQL that tells whether a row of ODS_TMP has a verdict that meets a condition.
func (b *Batch) Judged(condition string, args ...any) string {
	if b.NoVerdicts {
		return "false"
	}
	judged := fmt.Sprintf("%s WHERE %s", b.Verdicts, fmt.Sprintf(condition, args...))
	if b.ManyVerdicts {
		return fmt.Sprintf("bitmapContains((SELECT groupBitmapState(_row) FROM %s), _row)", judged)
	}
	return fmt.Sprintf("_row IN (SELECT _row FROM %s)", judged)
}

// loads is SQL that tells whether a row of ODS_TMP goes to DW.
func (b *Batch) loads() string { return "NOT " + b.Judged("_verdict != %d", Updates) }

// UnloadedSums is a query for a _file and a text for each of some exact columns. A file's texts add up to the sums of its rows that do not go to DW.
func (b *Batch) UnloadedSums(columns []*project.Column) string {
	sums := func(sign, rows string) string {
		return fmt.Sprintf("SELECT _file, [%s] AS _sums FROM %s GROUP BY _file", warehouse.List(columns, func(c *project.Column) string {
			return fmt.Sprintf("toString(%sifNull(sum(%s), 0))", sign, c.Definition().WidenSQL(warehouse.Name(c.Name)))
		}), rows)
	}
	if b.All == b.ODS {
		return sums("", fmt.Sprintf("%s WHERE NOT (%s)", b.ODS, b.loads()))
	}
	// Few rows of a snapshot are loaded, and taking them off the whole is quicker than picking out the others.
	return sums("", b.All.String()) + " UNION ALL " + sums("-", b.ODS.String()+" WHERE "+b.loads())
}

// rowTime dates a row as it is read.
func (b *Batch) rowTime() string {
	switch feed := b.Plan.Feed; {
	case feed.RowTime() != "":
		return warehouse.Name(feed.RowTime())
	case feed.Time != "":
		return b.businessDay()
	}
	return b.origin().LoadedAt
}

// InsertRows stages those that go to DW.
func (b *Batch) InsertRows(into warehouse.Table) string {
	return b.insertRows(into, "_row", b.placed(b.Rows(b.loads()), dated.Places))
}

func (b *Batch) insertRows(into warehouse.Table, number, rows string) string {
	values := warehouse.List(b.Plan.Feed.Fields, func(field *project.Field) string { return cmp.Or(b.fromSpan(field.Name), b.Plan.Stored(field)) })
	if b.Plan.Feed.Time == "" {
		values += ", " + b.origin().LoadedAt
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, _file, %s FROM %s", into, b.Tables.StoredColumns(), values, b.Attempt, number, rows)
}

// Keys is a query for their entries in the key table.
func (b *Batch) Keys() string {
	first := "0, 0, 0" // a row that this attempt read is its own origin, and zeros take no room
	if b.Batch.Kind.Rewrites() && b.Ranks() {
		first = "_placed_attempt, _placed_file, _placed_row"
	} else if b.Plan.Replaying {
		first = b.origin().place()
	}
	return fmt.Sprintf("SELECT _key, %s, %s, %d, _file, _row, %s FROM %s", b.Plan.RowHash(),
		cmp.Or(b.fromSpan(b.Plan.Feed.Time), b.rowTime()), b.Attempt, first+b.spanColumns(), b.placed(b.Plan.Keyed(b.ODS, b.loads()), dated.Places))
}

func execute[T keyVerdictParts | rejectParts](t *template.Template, parts T) string {
	var statement strings.Builder
	if err := t.Execute(&statement, parts); err != nil {
		panic(err)
	}
	return statement.String()
}
