package rebuild

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/transform"
)

// placeColumns are what a row keeps beside its values: where it is stored, its entry in the key table, and the tombstone of a dead one.
var placeColumns = []string{
	"_old_attempt UInt32", "_old_file UInt32", "_old_row UInt64", "_old_key UInt128", "_old_hash UInt64",
	"_first_attempt UInt32", "_first_file UInt32", "_first_row UInt64", "_ended_attempt UInt32", "_ended_file UInt32",
}

// isLive is SQL that tells a published row from one that is only kept for a correction to bring back.
const isLive = "_ended_attempt = 0"

// Where a row was first read or, if rows rank by date, what vouches for it.
const (
	firstAttempt = "if(_first_attempt = 0, _old_attempt, _first_attempt)"
	firstFile    = "if(_first_attempt = 0, _old_file, _first_file)"
	firstRow     = "if(_first_attempt = 0, _old_row, _first_row)"
)

// merging joins tables that are both as large as the feed, on disk.
func merging(ctx context.Context) context.Context {
	return warehouse.With(ctx, warehouse.Settings{"join_algorithm": "full_sorting_merge,hash"})
}

// read numbers the published rows, has the reader type their cells, and joins the two.
func (a *attempt) read(ctx context.Context) error {
	if err := a.numberRows(merging(ctx)); err != nil {
		return err
	}
	typed := a.tx.Scratch(a.tx.Warehouse.STG, "typed")
	tally, err := a.fill(ctx, a.sql.Plan, typed, true)
	if err != nil {
		return err
	}
	dead, err := a.tx.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE NOT %s", a.stored, isLive))
	if err != nil {
		return err
	}
	fits := a.tx.Batch.Files[0]
	fits.Counts.Read, fits.Details.Repairs = tally.Read-dead, tally.Details.Repairs
	hash, join, err := a.readerHash(ctx)
	if err != nil {
		return err
	}
	// The tag is a replayed row's, for the rejects.
	maskedKey, maskedHash := "''", "''"
	if slices.ContainsFunc(a.feed.Key, a.storedMasked) {
		maskedKey = "toString(_old_key)"
	}
	if a.hasMaskedCells() {
		maskedHash = "toString(" + hash + ")"
	}
	tag := fmt.Sprintf("arrayStringConcat([toString(%s), toString(_old_row), '', %s, %s], ' ')", firstRow, maskedKey, maskedHash)
	added := slices.Clone(placeColumns)
	values := []string{warehouse.List(placeColumns, func(column string) string { return strings.Fields(column)[0] })}
	for _, field := range a.carried() {
		value := "NULL"
		if a.old(field.Name) != nil {
			value = "_stored." + warehouse.Name(field.Name)
		}
		added, values = append(added, warehouse.Name(field.Name)+" "+warehouse.NullableType(field, a.feed.Zone)), append(values, value)
	}
	if a.feed.Time == "" {
		loadedAt, err := a.loadedAt(ctx)
		if err != nil {
			return err
		}
		added, values = append(added, feedtable.ColumnDefinition(feedtable.TimeField(a.feed), a.feed.Zone)), append(values, loadedAt)
	}
	zeros := a.lostZeros("_stored")
	read := warehouse.List(ingest.Schema(a.feed), func(column warehouse.BlockColumn) string {
		return cmp.Or(map[string]string{
			"_fault": fmt.Sprintf("if(_fault = 0 AND notEmpty(%s), %d, _fault)", zeros, ingest.Invalid), "_problems": fmt.Sprintf("arrayConcat(_problems, %s)", zeros),
			"_line": "0", "_hash": hash, "_received": fmt.Sprintf("mapUpdate(_received, map(toUInt16(%d), %s))", ingest.TagKey, tag),
		}[column.Name], "_typed."+warehouse.Name(column.Name))
	})
	return a.tx.Warehouse.Exec(merging(ctx), feedtable.Create(a.sql.ODS, a.sql.Plan.ODSDefinition()),
		fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s", a.sql.ODS, strings.Join(added, ", ADD COLUMN ")),
		fmt.Sprintf("INSERT INTO %s SELECT %s, %s FROM %s AS _typed INNER JOIN %s AS _stored ON _typed._line = _number %s",
			a.sql.ODS, read, strings.Join(values, ", "), typed, a.stored, join))
}

// wasKeyed tells whether the stored rows have entries in the key table.
func (a *attempt) wasKeyed() bool { return len(a.have.Key) > 0 || a.feed.Gathered() }

func (a *attempt) numberRows(ctx context.Context) error {
	old := a.oldTables()
	// Without a key table, only the ledger knows where a replayed row was first read.
	replayed := slices.DeleteFunc(slices.Clone(a.files), func(file *control.File) bool { return file.Lineage == nil })
	origin := func(number func(control.Place) uint32) string {
		return byFile("_attempt", "_file", replayed, func(file *control.File) int64 { return int64(number(file.Lineage.Origin)) })
	}
	entry, join := fmt.Sprintf("toUInt128(0) AS _old_key, toUInt64(0) AS _old_hash, toUInt32(%s) AS _first_attempt, toUInt32(%s) AS _first_file, _row AS _first_row",
		origin(func(p control.Place) uint32 { return p.Attempt }), origin(func(p control.Place) uint32 { return p.File })), ""
	if a.wasKeyed() {
		entry = "ifNull(_key, 0) AS _old_key, ifNull(_hash, 0) AS _old_hash, ifNull(_origin_attempt, 0) AS _first_attempt, ifNull(_origin_file, 0) AS _first_file, ifNull(_origin_row, 0) AS _first_row"
		join = fmt.Sprintf(`LEFT ANY JOIN (SELECT _attempt AS _keyed_attempt, _row AS _keyed_row, _key, _hash, _origin_attempt, _origin_file, _origin_row FROM %s) AS _keys
			ON _attempt = _keyed_attempt AND _row = _keyed_row`, old.Keys)
	}
	ended := "toUInt32(0) AS _ended_attempt, toUInt32(0) AS _ended_file"
	if dead := old.DeadRows(a.tx.Before); dead != "" && a.feed.Ranks() {
		ended = "ifNull(_by_attempt, 0) AS _ended_attempt, ifNull(_by_file, 0) AS _ended_file"
		join += fmt.Sprintf(" LEFT ANY JOIN (SELECT _attempt AS _dead_attempt, _row AS _dead_row, _by_attempt, _by_file FROM (%s)) AS _dead ON _attempt = _dead_attempt AND _row = _dead_row", dead)
	}
	return a.tx.Warehouse.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS
		SELECT rowNumberInAllBlocks() + 1 AS _number, _attempt AS _old_attempt, _file AS _old_file, _row AS _old_row, %s, %s, %s FROM %s AS _rows %s`,
		a.stored, feedtable.Unmerged, entry, ended, old.PublishedColumns(), a.oldRows(), join))
}

func (a *attempt) oldTables() feedtable.Tables {
	return feedtable.Of(a.tx.Warehouse.Databases, feedtable.StoredFeed(a.feed, a.have))
}

// oldRows is a parenthesised query for those that are converted. Where rows rank by date, the dead ones are among them.
func (a *attempt) oldRows() string {
	s := a.tx.Before
	s.Tombstones = s.Tombstones && !a.feed.Ranks()
	return a.oldTables().RowsAt(s)
}

// fill takes the stored rows through the reader. Each has its number as its line.
func (a *attempt) fill(ctx context.Context, plan *transform.Plan, table warehouse.Table, converting bool) (ingest.Tally, error) {
	// A text that has just been given a type may still have its value within a pattern.
	patterns := map[int]*regexp.Regexp{}
	for i, column := range plan.Feed.Columns {
		if column.Pattern != "" {
			patterns[i] = regexp.MustCompile(column.Pattern)
		}
	}
	records := func(ctx context.Context, emit func(*ingest.Record) error) error {
		return a.tx.Warehouse.Each(ctx, fmt.Sprintf("SELECT toInt64(_number), [%s] FROM %s", a.cells(converting), a.stored), nil, func(row warehouse.Row) error {
			var number int64
			var cells []string
			if err := row.Scan(&number, &cells); err != nil {
				return err
			}
			record := ingest.RecordOf(number, cells)
			record.Stored = true
			for i, pattern := range patterns {
				record.Stored = record.Stored && !pattern.MatchString(cells[i])
			}
			return emit(record)
		})
	}
	ambiguous := slices.ContainsFunc(a.files, func(file *control.File) bool { return file.Details.CommaAmbiguous })
	return readInto(ctx, a.tx.Locked, plan, table, ingest.Input{Name: a.feed.Name, Records: records, CommaAmbiguous: ambiguous})
}

func readInto(ctx context.Context, c *feedtx.Locked, plan *transform.Plan, table warehouse.Table, input ingest.Input) (ingest.Tally, error) {
	tallies, err := pipeline.Fill(ctx, c, plan, table, []ingest.Input{input}, ingest.Options{Progress: c.Options.Progress.Advance})
	if err != nil {
		return ingest.Tally{}, err
	}
	return tallies[0], tallies[0].Err
}

// readerHash is SQL for the hash that the reader would give a row of the source now, with the join that it needs.
func (a *attempt) readerHash(ctx context.Context) (hash, join string, err error) {
	switch {
	case a.feed.Gathered():
		return "_old_hash", "", nil
	case !a.hasMaskedCells():
		return "_typed._hash", "", nil
	case !a.wasKeyed():
		// The clear values were never hashed, so the row is known to equal no other.
		return "cityHash64(_old_attempt, _old_row)", "", nil
	}
	// The hash is a sum over the columns, so the masked ones' share can be kept while the others' is exchanged.
	table := a.tx.Scratch(a.tx.Warehouse.STG, "as-stored")
	_, err = a.fill(ctx, transform.New(a.asStored(), transform.Inputs{}), table, false)
	return "toUInt64(_masked_share + _typed._hash)", fmt.Sprintf(`INNER JOIN (
			SELECT _line AS _its_number, toUInt64(_whole - _hash) AS _masked_share FROM %s AS _visible
			INNER JOIN (SELECT _number, %s AS _whole FROM (SELECT *, _old_hash AS _hash FROM %s)) AS _all ON _line = _number
		) AS _shares ON _number = _its_number`, table, a.rowHash(), a.stored), err
}

// rowHash is SQL that turns the reader's _hash into the key table's, and back.
func (a *attempt) rowHash() string {
	if a.feed.Gathered() {
		return "_hash"
	}
	return transform.New(a.feed, transform.Inputs{Secrets: a.tx.Locked.Reader.Secrets}).RowHash()
}

// loadedAt is SQL that dates a row of a feed without a time column.
func (a *attempt) loadedAt(ctx context.Context) (string, error) {
	if a.have.Time == "" {
		return feedtable.LoadedAt, nil
	}
	starts, err := a.tx.Locked.Control.Starts(ctx, a.feed.Name)
	var attempts []*control.File
	for attempt := range starts {
		attempts = append(attempts, &control.File{Attempt: attempt})
	}
	replayed := slices.DeleteFunc(slices.Clone(a.files), func(file *control.File) bool { return file.Lineage == nil })
	return feedtable.Instant(fmt.Sprintf("coalesce(nullIf(%s, 0), nullIf(%s, 0), %d)",
		byFile("_old_attempt", "_old_file", replayed, func(file *control.File) int64 { return file.Lineage.LoadedAt.UnixMicro() }),
		byFile("_old_attempt", "0", attempts, func(file *control.File) int64 { return starts[file.Attempt].UnixMicro() }),
		a.tx.Batch.StartedAt.UnixMicro()), a.feed.Zone), err
}

// byFile is SQL for a number that goes with a row's file, or 0 if that is none of these.
func byFile(attempt, file string, files []*control.File, number func(*control.File) int64) string {
	if len(files) == 0 {
		return "0"
	}
	return fmt.Sprintf("transform(bitShiftLeft(toUInt64(%s), 32) + %s, CAST('[%s]', 'Array(UInt64)'), CAST('[%s]', 'Array(Int64)'), toInt64(0))", attempt, file,
		warehouse.List(files, func(f *control.File) string { return fmt.Sprint(uint64(f.Attempt)<<32 + uint64(f.Number)) }),
		warehouse.List(files, func(f *control.File) string { return fmt.Sprint(number(f)) }))
}
