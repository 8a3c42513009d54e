package layers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// loadedAt dates the rows of a feed that has no time column.
const loadedAt = "_loaded_at"

// TimeField is the column that partitions and dates a feed's rows.
func TimeField(feed *project.Feed) *project.Field {
	if field, err := feed.Field(feed.Time); err == nil {
		return field
	}
	return &project.Field{Name: loadedAt, Type: project.DateTime, Required: true}
}

// tables names a feed's lasting tables.
type tables struct {
	feed                         *project.Feed
	view, rows, keys, tombstones warehouse.Table
	// surrogates exists only for a feed that has them.
	surrogates warehouse.Table
	// These are shared by all feeds.
	rejects, closures, traces warehouse.Table
}

func tablesOf(databases warehouse.Databases, feed *project.Feed) tables {
	return tables{
		feed:       feed,
		view:       warehouse.Table{Database: databases.Published, Name: feed.Name},
		rows:       warehouse.Table{Database: databases.DW, Name: feed.Name},
		keys:       warehouse.Table{Database: databases.DW, Name: feed.Name + "@keys"},
		tombstones: warehouse.Table{Database: databases.DW, Name: feed.Name + "@tombstones"},
		surrogates: warehouse.Table{Database: databases.DW, Name: feed.Name + "@surrogates"},
		rejects:    warehouse.Table{Database: databases.ODS, Name: "rejects"},
		closures:   warehouse.Table{Database: databases.ODS, Name: "closures"},
		traces:     warehouse.Table{Database: databases.ODS, Name: "traces"},
	}
}

// scratchName names a table that lives as long as one attempt, or as long as its batch is held.
func scratchName(feed *project.Feed, attempt uint32, part string) string {
	return fmt.Sprintf("%s@%d@%s", feed.Name, attempt, part)
}

// inODS names a scratch table of ODS_TMP. Attempt 0 is for work that is no attempt's.
func (l *Loader) inODS(feed *project.Feed, attempt uint32, part string) warehouse.Table {
	return warehouse.Table{Database: l.warehouse.ODS, Name: scratchName(feed, attempt, part)}
}

// inSTG names a scratch table for work that is no attempt's.
func (c *custody) inSTG(part string) warehouse.Table {
	return warehouse.Table{Database: c.warehouse.STG, Name: scratchName(c.feed, 0, part)}
}

func (t tables) time() string { return warehouse.Name(TimeField(t.feed).Name) }

// fieldsOf lists the columns that a feed declares, looks up and derives.
func fieldsOf(feed *project.Feed) string { return joinEach(feed.Fields, storedValue) }

// publishedColumns are those that readers see.
func (t tables) publishedColumns() string {
	if t.feed.Time == "" {
		return fieldsOf(t.feed) + ", " + t.time()
	}
	return fieldsOf(t.feed)
}

// storedColumns adds each row's place to publishedColumns.
func (t tables) storedColumns() string { return t.publishedColumns() + ", _attempt, _file, _row" }

// visible is SQL that tells whether a snapshot shows what an attempt's file wrote.
// The numbers are literals: a mark that is read from a table can move within a query.
func visible(s control.Snapshot, attempt, file string) string {
	condition := fmt.Sprintf("%s BETWEEN %d AND %d", attempt, s.Floor, s.Mark)
	if hidden := slices.Concat(s.Abandoned, s.Undone); len(hidden) > 0 {
		condition += fmt.Sprintf(" AND %s NOT IN (%s)", attempt, joinEach(hidden, func(n uint32) string { return fmt.Sprint(n) }))
	}
	if len(s.UndoneFiles) > 0 {
		condition += " AND NOT " + among(attempt, file, s.UndoneFiles)
	}
	return condition
}

// among is SQL that tells whether an attempt's file is one of these.
func among(attempt, file string, places []control.Place) string {
	if len(places) == 0 {
		return "false"
	}
	return fmt.Sprintf("((%s, %s) IN [%s])", attempt, file,
		joinEach(places, func(p control.Place) string { return fmt.Sprintf("(%d, %d)", p.Attempt, p.File) }))
}

func joinEach[T control.Place | control.Month | *control.File | uint32 | string | *project.Field | *project.Column | check](items []T, sql func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = sql(item)
	}
	return strings.Join(parts, ", ")
}

// deadRows is a query for the tombstones in force under a snapshot, and for those in staged tables.
// It is empty when there can be none.
func (t tables) deadRows(s control.Snapshot, staged ...warehouse.Table) string {
	const columns = "SELECT _time, _attempt, _row, _by_attempt, _by_file FROM "
	var parts []string
	if s.Tombstones {
		parts = append(parts, columns+t.tombstones.String()+" WHERE "+visible(s, "_by_attempt", "_by_file"))
	}
	for _, table := range staged {
		parts = append(parts, columns+table.String())
	}
	return strings.Join(parts, " UNION ALL ")
}

// liveRows is a query for DW's rows under a snapshot, less those that staged tombstones end.
// The join has the time, so that a filter on it prunes the tombstones as well.
func (t tables) liveRows(s control.Snapshot, columns string, staged ...warehouse.Table) string {
	query := fmt.Sprintf("SELECT %s FROM %s AS _live", columns, t.rows)
	if dead := t.deadRows(s, staged...); dead != "" {
		query += fmt.Sprintf(` GLOBAL LEFT ANTI JOIN (SELECT _time AS _dead_time, _attempt AS _dead_attempt, _row AS _dead_row FROM (%s)) AS _dead
			ON %s = _dead_time AND _attempt = _dead_attempt AND _row = _dead_row`, dead, t.time())
	}
	if query += " WHERE " + visible(s, "_attempt", "_file"); s.Transit != nil {
		query += " AND NOT " + t.inTransit(s.Transit)
	}
	return query
}

// liveKeys is a query for the key table's entries of the rows that liveRows gives.
func (t tables) liveKeys(s control.Snapshot, staged ...warehouse.Table) string {
	query := fmt.Sprintf("SELECT * FROM %s WHERE %s", t.keys, visible(s, "_attempt", "_file"))
	if dead := t.deadRows(s, staged...); dead != "" {
		query += fmt.Sprintf(" AND (_attempt, _row) NOT IN (SELECT _attempt, _row FROM (%s))", dead)
	}
	return query
}

// standingRejects is a query for the feed's rejects under a snapshot, open or closed.
// They outlive a `replace`, so the floor does not apply.
func (t tables) standingRejects(s control.Snapshot) string {
	s.Floor = 0
	return fmt.Sprintf("SELECT * FROM %s WHERE %s AND %s AND %s", t.rejects, t.ours(),
		visible(s, "_attempt", "_file"), visible(s, "_origin_attempt", "_origin_file"))
}

// standingClosures is a query for what has become of the feed's rejects under a snapshot.
func (t tables) standingClosures(s control.Snapshot) string {
	s.Floor = 0
	return fmt.Sprintf("SELECT * FROM %s WHERE %s AND %s", t.closures, t.ours(), visible(s, "_attempt", "_file"))
}

func (t tables) openRejects(s control.Snapshot) string {
	return fmt.Sprintf("%s AND (_attempt, _row) NOT IN (SELECT _reject_attempt, _reject_row FROM (%s))", t.standingRejects(s), t.standingClosures(s))
}

// Rows is a parenthesised query for a feed's published rows as of one snapshot.
// Beside the feed's columns it has _attempt, _file and _row.
func Rows(databases warehouse.Databases, feed *project.Feed, s control.Snapshot) string {
	t := tablesOf(databases, feed)
	return "(" + t.liveRows(s, t.storedColumns()) + ")"
}
