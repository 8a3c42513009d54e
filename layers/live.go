package layers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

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

// deadRows is a query for the tombstones in force under a snapshot, and for those in staged tables.
// It is empty when there can be none.
func (t tables) deadRows(s control.Snapshot, staged ...warehouse.Table) string {
	const columns = "SELECT _time, _attempt, _row, _by_attempt, _by_file FROM "
	var parts []string
	if s.Tombstones {
		parts = append(parts, columns+t.from(t.tombstones)+" WHERE "+visible(s, "_by_attempt", "_by_file"))
	}
	for _, table := range staged {
		parts = append(parts, columns+table.String())
	}
	return strings.Join(parts, " UNION ALL ")
}

// liveRows is a query for DW's rows under a snapshot, less those that staged tombstones end.
// The join has the time, so that a filter on it prunes the tombstones as well.
func (t tables) liveRows(s control.Snapshot, columns string, staged ...warehouse.Table) string {
	query := fmt.Sprintf("SELECT %s FROM %s AS _live", columns, t.from(t.rows))
	if dead := t.deadRows(s, staged...); dead != "" {
		query += fmt.Sprintf(` GLOBAL LEFT ANTI JOIN (SELECT _time AS _dead_time, _attempt AS _dead_attempt, _row AS _dead_row FROM (%s)) AS _dead
			ON %s = _dead_time AND _attempt = _dead_attempt AND _row = _dead_row`, dead, t.time())
	}
	query += " WHERE " + visible(s, "_attempt", "_file")
	if s.Transit != nil {
		query += " AND NOT " + t.inTransit(s.Transit)
	}
	return query
}

// liveKeys is a query for the key table's entries of the rows that liveRows gives.
func (t tables) liveKeys(s control.Snapshot, staged ...warehouse.Table) string {
	query := fmt.Sprintf("SELECT * FROM %s WHERE %s", t.from(t.keys), visible(s, "_attempt", "_file"))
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

// Rows is the query of Contents, for a feed whose tables fit its file.
func Rows(databases warehouse.Databases, feed *project.Feed, s control.Snapshot) string {
	return tablesOf(databases, feed).rowsAt(s)
}

func (t tables) rowsAt(s control.Snapshot) string {
	return "(" + t.liveRows(s, t.storedColumns()) + ")"
}

// entombed is a parenthesised query for the rows of DW that some tombstones point at.
// The row's number alone rules most rows out, at a fraction of the cost.
func (t tables) entombed(tombstones string) string {
	return fmt.Sprintf("(SELECT %s FROM %s WHERE _row IN (SELECT _row FROM %[4]s) AND (%[3]s, _attempt, _row) IN (SELECT _time, _attempt, _row FROM %[4]s))",
		t.storedColumns(), t.from(t.rows), t.time(), tombstones)
}

// unresolved is a query for the open rejects that somebody should look at.
func (t tables) unresolved(s control.Snapshot) string {
	return fmt.Sprintf("(%s AND %s)", t.openRejects(s), countsAsRejected)
}
