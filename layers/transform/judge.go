package transform

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"text/template"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// CreateVerdicts makes their table.
func (b *Batch) CreateVerdicts() string {
	if b.InMemory {
		return feedtable.Create(b.Verdicts, fmt.Sprintf("(%s) ENGINE = Memory", b.verdictColumns()))
	}
	return feedtable.CreateHeap(b.Verdicts, b.verdictColumns())
}

// AllVerdicts is what a query reads for them, also while there are none.
func (b *Batch) AllVerdicts() string {
	if b.NoVerdicts {
		return "(" + feedtable.NoRows(b.verdictColumns()) + ")"
	}
	return b.Verdicts.String()
}

func (b *Batch) verdictColumns() string {
	return "_row UInt64, _file UInt32, _verdict UInt8, _failed Array(UInt16), _met_attempt UInt32, _met_file UInt32, _met_row UInt64, _met_time " +
		warehouse.NullableType(feedtable.TimeField(b.Plan.Feed), b.Plan.Feed.Zone)
}

// RowVerdicts writes those that each row earns by itself, unless it has one.
func (b *Batch) RowVerdicts() string {
	verdictOf, failed := "_fault", "[]"
	if checks := b.Plan.Checks; len(checks) > 0 {
		bySeverity := slices.SortedStableFunc(slices.Values(checks), func(x, y Check) int { return cmp.Compare(x.Verdict, y.Verdict) })
		verdictOf = fmt.Sprintf("multiIf(_fault != 0, _fault, %s, 0)",
			warehouse.List(bySeverity, func(c Check) string { return fmt.Sprintf("%s, %d", c.Flag, c.Verdict) }))
		failed = fmt.Sprintf("arrayFilter((_n, _flag) -> _flag, range(1, %d), [%s])", len(checks)+1, warehouse.List(checks, func(c Check) string { return c.Flag }))
	}
	// A row that marks an end needs no more than its key.
	if at := slices.IndexFunc(b.Plan.Checks, func(c Check) bool { return c.Verdict == Filtered && c.Rule == feedtable.RuleDeleted }); at >= 0 {
		verdictOf = fmt.Sprintf("if(%s AND _key != 0, %d, %s)", b.Plan.Checks[at].Flag, Filtered, verdictOf)
	}
	return fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict, _failed) SELECT _row, _file, %s AS _verdict, %s FROM %s WHERE _verdict != 0",
		b.Verdicts, verdictOf, failed, b.Rows("NOT "+b.Judged("1")))
}

//go:embed sql/key_verdicts.sql
var keyVerdictsSQL string

var keyVerdicts = template.Must(template.New("key verdicts").Parse(keyVerdictsSQL))

type keyVerdictParts struct {
	Verdicts                                     warehouse.Table
	Attempt                                      uint32
	Origin, Order, Repeated, Sound, Met, RowHash string
	// Version is the column that decides ahead of the order, if there is one.
	Version                                 string
	Updating, LastLeads                     bool
	Conflict, Duplicate, Unchanged, Updates Verdict
}

// KeyVerdicts writes those that the sound rows earn by sharing a key: among the repeated ones, or with the key table's entries that they have met.
func (b *Batch) KeyVerdicts(sound, repeated, met string) string {
	return execute(keyVerdicts, keyVerdictParts{
		b.Verdicts, b.Attempt, b.origin().place(), b.origin().order(), repeated, sound, met, b.Plan.RowHash(), b.Version(),
		b.Batch.Mode.LatestWins(), b.LastRowLeads(), Conflict, Duplicate, Unchanged, Updates,
	})
}

// Version is SQL for the column that decides between the rows of a key in this batch, or empty.
func (b *Batch) Version() string {
	if b.Plan.Feed.VersionColumn == "" || b.Batch.Mode != project.Merge {
		return ""
	}
	return warehouse.Name(b.Plan.Feed.VersionColumn)
}

// LastRowLeads tells whether a later row of a key overtakes an earlier one in the same batch.
// In a dictionary it does not: two rows for one key are a fault there.
func (b *Batch) LastRowLeads() bool { return b.Batch.Mode.LatestWins() && !b.Plan.Feed.Dictionary }
