package transform

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// Ranks tells whether the rows of a key are ranked by their dates in this batch.
func (b *Batch) Ranks() bool { return b.Plan.Feed.Ranks() && b.Batch.Mode.LatestWins() }

func (b *Batch) isHistory() bool { return b.Plan.Feed.Load == project.SCD2 }

// dayByFile is SQL for one of some days, by the row's file.
func dayByFile[T dated.Span | *control.File](files []T, day func(T) dated.Day) string {
	if len(files) == 1 {
		return Date(day(files[0]))
	}
	return dateOf(fmt.Sprintf("CAST('[%s]', 'Array(Int32)')[_file + 1]", warehouse.List(files, func(file T) string { return fmt.Sprint(day(file)) })))
}

// businessDay is SQL for that of a row's delivery.
func (b *Batch) businessDay() string {
	return dayByFile(b.Batch.Files, func(file *control.File) dated.Day {
		return dated.DayOf(cmp.Or(file.Details.Delivery.Date, "1970-01-01"))
	})
}

// DecisionColumns are those of the table of decisions, all but the last of them Int64. A place has its attempt in the high half, and its file in the low.
// The row that a decision is about is at _place and _number. It is stored as number _copy, and has met, or is vouched for by, the row at _other and _other_number.
var DecisionColumns = []string{"_action", "_place", "_number", "_by", "_copy", "_first", "_last", "_other", "_other_number", "_when", "_low", "_high", "_row_hash", "_saying", "_row_version"}

// CreateDecisions makes their table.
func (b *Batch) CreateDecisions() string {
	return feedtable.CreateHeap(b.Decisions, strings.Join(DecisionColumns, " Int64, ")+" String")
}

// Decided is a parenthesised query for the decisions of some actions, in the types of the tables that they go to.
func (b *Batch) Decided(actions ...dated.Action) string {
	time := dateOf("_when")
	if feedtable.TimeField(b.Plan.Feed).Type.HasClock() {
		time = feedtable.Instant("_when", b.Plan.Feed.Zone)
	}
	return fmt.Sprintf(`(SELECT _action, toUInt32(bitShiftRight(_place, 32)) AS _its_attempt, toUInt32(_place) AS _its_file, toUInt64(_number) AS _its_row, %s AS _its_time,
			toUInt32(_by) AS _by_file, toUInt64(_copy) AS _copy_row, %s AS _first_day, %s AS _last_day,
			toUInt32(bitShiftRight(_other, 32)) AS _placed_attempt, toUInt32(_other) AS _placed_file, toUInt64(_other_number) AS _placed_row,
			bitShiftLeft(toUInt128(toUInt64(_high)), 64) + toUInt64(_low) AS _its_key, toUInt64(_row_hash) AS _its_hash, _saying, _row_version
		FROM %s WHERE _action IN (%s))`, time, dateOf("_first"), dateOf("_last"), b.Decisions, warehouse.List(actions, func(action dated.Action) string { return fmt.Sprint(action) }))
}

// placed joins to some rows of the batch the decisions of one action on them.
func (b *Batch) placed(rows string, action dated.Action) string {
	if places := b.Ranks() && (b.isHistory() || b.Batch.Kind.Rewrites()); action == dated.Places && !places {
		return rows
	}
	return fmt.Sprintf("%s AS _rows LEFT ANY JOIN %s AS _decided ON _row = _its_row", rows, b.Decided(action))
}

// fromSpan is SQL for a column of a history that follows from the version's days, and is empty for any other. The row must be joined with its decision.
func (b *Batch) fromSpan(name string) string {
	if !b.isHistory() {
		return ""
	}
	first := fmt.Sprintf("ifNull(_first_day, %s)", dayByFile(b.Spans, func(s dated.Span) dated.Day { return s.From }))
	switch column := feedtable.Declared(b.Plan.Feed, name); {
	case name == project.ValidTo:
		return fmt.Sprintf("ifNull(_last_day, %s)", dayByFile(b.Spans, func(s dated.Span) dated.Day { return s.To }))
	case name == project.ValidFrom:
		return first
	case column != nil && column.IsDate():
		return fmt.Sprintf("CAST(%s, %s)", first, warehouse.Text(warehouse.BaseType(&column.Field, b.Plan.Feed.Zone)))
	}
	return ""
}

// spanColumns are the last of a history's key table.
func (b *Batch) spanColumns() string {
	if !b.isHistory() {
		return ""
	}
	return ", " + b.fromSpan(project.ValidFrom) + ", " + b.fromSpan(project.ValidTo)
}

// DecidedVerdicts writes the verdicts among the decisions.
func (b *Batch) DecidedVerdicts() string {
	return fmt.Sprintf(`INSERT INTO %s (_row, _file, _verdict, _met_attempt, _met_file, _met_row)
		SELECT _its_row, _its_file, multiIf(_action = %d, %d, _action = %d, %d, %d), _placed_attempt, _placed_file, _placed_row FROM %s`,
		b.Verdicts, dated.Unchanged, Unchanged, dated.Duplicate, Duplicate, Updates, b.Decided(dated.Unchanged, dated.Duplicate, dated.Updates))
}

// DecidedTombstones is a query for those of DW's rows.
func (b *Batch) DecidedTombstones() string {
	return fmt.Sprintf("SELECT _its_time, _its_attempt, _its_row, %d, _by_file FROM %s", b.Attempt, b.Decided(dated.Tombstones))
}

// InsertAside stages the rows of the batch that are dead from the start.
func (b *Batch) InsertAside(into warehouse.Table) string {
	return b.insertRows(into, "_copy_row", b.placed(b.Rows("_row IN (SELECT _its_row FROM "+b.Decided(dated.SetsAside)+")"), dated.SetsAside))
}

// AsideTombstones is a query for theirs, once they are staged.
func (b *Batch) AsideTombstones(staged warehouse.Table) string {
	return fmt.Sprintf("SELECT %s, _attempt, _row, _attempt, _file FROM %s WHERE _row IN (SELECT _copy_row FROM %s)", b.Tables.Time(), staged, b.Decided(dated.SetsAside))
}

// InsertCopies stages the rows of DW that are stored anew.
func (b *Batch) InsertCopies(into warehouse.Table) string {
	values := warehouse.List(b.Plan.Feed.Fields, func(field *project.Field) string { return cmp.Or(b.fromSpan(field.Name), feedtable.ValueOf(field)) })
	if b.Plan.Feed.Time == "" {
		values += ", " + feedtable.LoadedAt
	}
	copies := b.Decided(dated.Copies)
	sources := b.Tables.PointedAt("(SELECT _its_time AS _time, _its_attempt AS _attempt, _its_row AS _row FROM " + copies + ")")
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, _by_file, _copy_row FROM %s AS _old INNER JOIN %s AS _decided ON _attempt = _its_attempt AND _row = _its_row",
		into, b.Tables.StoredColumns(), values, b.Attempt, sources, copies)
}

// CopiedKeys is a query for the key table's entries of the rows that are staged beside the loaded ones.
func (b *Batch) CopiedKeys(staged warehouse.Table) string {
	span := ""
	if b.isHistory() {
		span = ", _first_day, _last_day"
	}
	return fmt.Sprintf(`SELECT _its_key AS _key, _its_hash, _time, _attempt, _file, _row, _placed_attempt, _placed_file, _placed_row%s
		FROM (SELECT %s AS _time, _attempt, _file, _row FROM %s WHERE NOT %s) AS _copies INNER JOIN %s AS _decided ON _row = _copy_row`,
		span, b.Tables.Time(), staged, feedtable.IsLoaded, b.Decided(dated.SetsAside, dated.Copies))
}

// DecidedClaims is a query for the claims among the decisions.
func (b *Batch) DecidedClaims() string {
	return fmt.Sprintf("SELECT _its_key, _its_hash, _row_version, _saying, _first_day, %d, _by_file, _placed_attempt, _placed_file, _placed_row FROM %s", b.Attempt, b.Decided(dated.Claims))
}

// ClaimsAll tells whether each row of the batch is a claim. Of a snapshot, DW's rows tell what it said.
func (b *Batch) ClaimsAll() bool {
	feed := b.Plan.Feed
	return !b.Batch.Kind.Rewrites() && (feed.Load == project.Merge || b.isHistory() && (feed.Changes || b.Plan.Replaying))
}

// RowClaims is a query for those claims.
func (b *Batch) RowClaims() string {
	return fmt.Sprintf("SELECT _key, %s, %s, %s, %s, %d, _file, %s FROM %s WHERE _key != 0",
		b.Plan.RowHash(), b.VersionText(b.Version()), b.saying(), b.businessDay(), b.Attempt, b.origin().place(), b.Plan.Keyed(b.ODS, b.speaks()))
}

// saying is SQL for what a row of ODS_TMP says of its key.
func (b *Batch) saying() string {
	return fmt.Sprintf("multiIf(%s, %d, %s, %d, %d)", b.Judged("_verdict = %d", Filtered), dated.Ends, b.Judged("_verdict < %d", Duplicate), dated.Unreadable, dated.Has)
}

// speaks is SQL for the rows that bear on their keys. In a snapshot, a filtered row is as good as absent, and a rejected one keeps its key.
func (b *Batch) speaks() string {
	switch {
	case b.Plan.Feed.Snapshots() && !b.Plan.Replaying:
		return "NOT " + b.Judged("_verdict = %d", Filtered)
	case b.isHistory():
		return "NOT " + b.Judged("_verdict < %d AND _verdict != %d", Duplicate, Filtered)
	}
	return "NOT " + b.Judged("_verdict < %d", Duplicate)
}

// VersionText is SQL for a value of the feed's `version` as a number in text, or for empty text.
func (b *Batch) VersionText(value string) string {
	field, err := b.Plan.Feed.Field(b.Plan.Feed.VersionColumn)
	if err != nil {
		return "''"
	} else if field.Type.Temporal() {
		value = instantOf(value, b.Plan.Feed)
	}
	return fmt.Sprintf("ifNull(toString(%s), '')", value)
}

// WithVersions adds to a query for entries of the key table the _version of their rows, if the batch goes by one.
func (b *Batch) WithVersions(entries string) string {
	if b.Version() == "" {
		return entries
	}
	return fmt.Sprintf(`SELECT _entries.*, _version FROM (%[1]s) AS _entries
		LEFT ANY JOIN (SELECT _attempt AS _stored_attempt, _row AS _stored_row, %s AS _version FROM %s) AS _stored ON _attempt = _stored_attempt AND _row = _stored_row`,
		entries, b.Version(), b.Tables.PointedAt("("+entries+")"))
}

// KnownColumns are those of Known, all but the last of them Int64.
var KnownColumns = []string{"_low", "_high", "_kind", "_saying", "_place", "_number", "_origin", "_origin_number", "_row_hash", "_first", "_last", "_when", "_row_version"}

// Known is a query for all that is known of each key of a range that needs ranking, key by key: the rows of the batch, and those in tables of entries and of claims.
// A row of the batch that nothing else speaks of needs none. The query ends in a row of kind -1, by which a cut one is told.
func (b *Batch) Known(keys KeyRange, met, claims, repeated string) string {
	place := func(attempt, file string) string {
		return fmt.Sprintf("bitShiftLeft(toInt64(%s), 32) + %s", attempt, file)
	}
	part := func(from, version string, numbers ...string) string {
		numbers = append([]string{"toUInt64(_key)", "toUInt64(bitShiftRight(_key, 64))"}, numbers...)
		for i := range numbers {
			numbers[i] = fmt.Sprintf("toInt64(assumeNotNull(%s)) AS %s", numbers[i], KnownColumns[i])
		}
		return fmt.Sprintf("SELECT %s, %s AS _row_version FROM %s", strings.Join(numbers, ", "), version, from)
	}
	first, last, time := "0", "0", "toInt32(_time)"
	if b.isHistory() {
		first, last = "toInt32(_from)", "toInt32(_to)"
	}
	if feedtable.TimeField(b.Plan.Feed).Type.HasClock() {
		time = "toUnixTimestamp64Micro(_time)"
	}
	o := b.origin()
	contested := fmt.Sprintf("%s WHERE _key != 0 AND (%s OR toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s UNION ALL SELECT toUInt64(_key) FROM %s UNION ALL %s))",
		keys.Of(b.Plan.Keyed(b.ODS, b.speaks())), b.Judged("1"), met, claims, repeated)
	return fmt.Sprintf("SELECT * FROM (%s) ORDER BY _kind < 0, _low, _high", strings.Join([]string{
		part(contested, b.VersionText(b.Version()), fmt.Sprint(dated.Read), b.saying(), place(fmt.Sprint(b.Attempt), "_file"), "_row", place(o.Attempt, o.File), o.Row, b.Plan.RowHash(), "0", "0", "0"),
		part(met, b.VersionText("_version"), fmt.Sprintf("if(_is_live, %d, %d)", dated.Live, dated.Dead), "0", place("_attempt", "_file"), "_row",
			place(feedtable.OriginAttempt, feedtable.OriginFile), "if(_origin_attempt = 0, _row, _origin_row)", "_hash", first, last, time),
		part(claims, "_version", fmt.Sprint(dated.Claimed), "_says", place("_attempt", "_file"), "0", place("_origin_attempt", "_origin_file"), "_origin_row", "_hash", "0", "0", "0"),
		part("(SELECT toUInt128(0) AS _key)", "''", "-1", "0", "0", "0", "0", "0", "0", "0", "0", "0"),
	}, " UNION ALL "))
}

// PlaceRewritten gives each row that reprocessing changes the origin and the days of the row that it replaces, if it keeps that one's key.
func (b *Batch) PlaceRewritten() string {
	span := "0, 0"
	if b.isHistory() {
		span = "toInt32(_from), toInt32(_to)"
	}
	changed := fmt.Sprintf("(SELECT _row AS _new_row, _key AS _new_key, %s FROM %s)", b.Parent(), b.Rows("NOT "+b.Judged("1")))
	return fmt.Sprintf(`INSERT INTO %s (_action, _number, _other, _other_number, _first, _last)
		SELECT %d, _new_row, bitShiftLeft(toInt64(%s), 32) + %s, if(_origin_attempt = 0, _row, _origin_row), %s FROM %s AS _old
		INNER JOIN %s AS _changed ON _attempt = _parent_attempt AND _row = _parent_row AND _key = _new_key`,
		b.Decisions, dated.Places, feedtable.OriginAttempt, feedtable.OriginFile, span, b.Tables.From(b.Tables.Keys), changed)
}
