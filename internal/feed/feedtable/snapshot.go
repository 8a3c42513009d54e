package feedtable

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Visible is SQL that tells whether a snapshot shows what an attempt's file wrote.
// The numbers are literals: a mark that is read from a table can move within a query.
func Visible(s control.Snapshot, attempt, file string) string {
	condition := fmt.Sprintf("%s BETWEEN %d AND %d", attempt, s.Floor, s.Mark)
	if hidden := slices.Concat(s.Abandoned, s.Undone); len(hidden) > 0 {
		condition += fmt.Sprintf(" AND %s NOT IN (%s)", attempt, warehouse.List(hidden, func(n uint32) string { return fmt.Sprint(n) }))
	}
	if hidden := slices.Concat(s.UndoneFiles, s.OverwrittenBy(func(by uint32) bool { return by <= s.Mark })); len(hidden) > 0 {
		condition += " AND NOT " + Among(attempt, file, hidden)
	}
	return condition
}

// Among is SQL that tells whether an attempt's file is one of these.
func Among(attempt, file string, places []control.Place) string {
	if len(places) == 0 {
		return "false"
	}
	return fmt.Sprintf("((%s, %s) IN [%s])", attempt, file,
		warehouse.List(places, func(p control.Place) string { return fmt.Sprintf("(%d, %d)", p.Attempt, p.File) }))
}

// IsReplaced is SQL that tells whether a row is of one of these days, and older than the attempt that has replaced it.
func (t Tables) IsReplaced(replaced []control.ReplacedDays) string {
	conditions, epoch := []string{"false"}, time.Unix(0, 0).UTC()
	for _, r := range replaced {
		conditions = append(conditions, fmt.Sprintf("_attempt < %d AND %s", r.By, WithinDays(t.Time(), epoch.AddDate(0, 0, r.First), epoch.AddDate(0, 0, r.Last))))
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// DeadRows is a query for the tombstones in force under a snapshot, and for those in staged tables.
// It is empty when there can be none.
func (t Tables) DeadRows(s control.Snapshot, staged ...warehouse.Table) string {
	const columns = "SELECT _time, _attempt, _row, _by_attempt, _by_file FROM "
	var parts []string
	if s.Tombstones {
		parts = append(parts, columns+t.From(t.Tombstones)+" WHERE "+Visible(s, "_by_attempt", "_by_file"))
	}
	for _, table := range staged {
		parts = append(parts, columns+table.String())
	}
	return strings.Join(parts, " UNION ALL ")
}

// LiveRows is a query for DW's rows under a snapshot, less those that staged tombstones end.
// The join has the time, so that a filter on it prunes the tombstones as well.
func (t Tables) LiveRows(s control.Snapshot, columns string, staged ...warehouse.Table) string {
	query := fmt.Sprintf("SELECT %s FROM %s AS _live", columns, t.From(t.Rows))
	if dead := t.DeadRows(s, staged...); dead != "" {
		query += fmt.Sprintf(` GLOBAL LEFT ANTI JOIN (SELECT _time AS _dead_time, _attempt AS _dead_attempt, _row AS _dead_row FROM (%s)) AS _dead
			ON %s = _dead_time AND _attempt = _dead_attempt AND _row = _dead_row`, dead, t.Time())
	}
	query += " WHERE " + Visible(s, "_attempt", "_file")
	if replaced := s.ReplacedBy(func(by uint32) bool { return by <= s.Mark }); replaced != nil {
		query += " AND NOT " + t.IsReplaced(replaced)
	}
	if s.Transit != nil {
		query += " AND NOT " + t.InTransit(s.Transit)
	}
	return query
}

// LiveKeys is a query for the key table's entries of the rows that LiveRows gives.
func (t Tables) LiveKeys(s control.Snapshot, staged ...warehouse.Table) string {
	query := fmt.Sprintf("SELECT * FROM %s WHERE %s", t.From(t.Keys), Visible(s, "_attempt", "_file"))
	if dead := t.DeadRows(s, staged...); dead != "" {
		query += fmt.Sprintf(" AND (_attempt, _row) NOT IN (SELECT _attempt, _row FROM (%s))", dead)
	}
	return query
}

// AllLiveKeys is LiveKeys for a scan of the whole table, which is quicker with a dead row's place in one number, where that fits.
// Many of them are looked up in a bitmap, which is slower than a hash set and far smaller.
func (t Tables) AllLiveKeys(s control.Snapshot, manyDead bool, staged ...warehouse.Table) string {
	const place, fits = "bitShiftLeft(toUInt64(_attempt), 32) + _row", "bitShiftRight(_row, 32) = 0"
	query := fmt.Sprintf("SELECT * FROM %s WHERE %s", t.From(t.Keys), Visible(s, "_attempt", "_file"))
	isDead := "(%[1]s) IN (SELECT %[1]s FROM (%[3]s) WHERE %[2]s)"
	if manyDead {
		isDead = "bitmapContains((SELECT groupBitmapState(%[1]s) FROM (%[3]s) WHERE %[2]s), %[1]s)"
	}
	if dead := t.DeadRows(s, staged...); dead != "" {
		query += fmt.Sprintf(" AND NOT (%[2]s AND "+isDead+") AND (_attempt, _row) NOT IN (SELECT _attempt, _row FROM (%[3]s) WHERE NOT (%[2]s))", place, fits, dead)
	}
	return query
}

// The file that vouches for an entry of the key table. Zeros there stand for the entry's own.
const (
	OriginAttempt = "if(_origin_attempt = 0, _attempt, _origin_attempt)"
	OriginFile    = "if(_origin_attempt = 0, _file, _origin_file)"
)

// StandingRejects is a query for the feed's rejects under a snapshot, open or closed.
// They outlive a `replace`, so the floor does not apply.
func (t Tables) StandingRejects(s control.Snapshot) string {
	s = s.WithSwapped()
	return fmt.Sprintf("SELECT * FROM %s WHERE %s AND %s AND %s", t.Rejects, t.Ours(),
		Visible(s, "_attempt", "_file"), Visible(s, "_origin_attempt", "_origin_file"))
}

// StandingClosures is a query for what has become of the feed's rejects under a snapshot.
func (t Tables) StandingClosures(s control.Snapshot) string {
	s = s.WithSwapped()
	return fmt.Sprintf("SELECT * FROM %s WHERE %s AND %s", t.Closures, t.Ours(), Visible(s, "_attempt", "_file"))
}

// OpenRejects is StandingRejects, less the closed ones.
func (t Tables) OpenRejects(s control.Snapshot) string {
	return fmt.Sprintf("%s AND (_attempt, _row) NOT IN (SELECT _reject_attempt, _reject_row FROM (%s))", t.StandingRejects(s), t.StandingClosures(s))
}

// RowsAt is a parenthesised query for the published rows. Beside the feed's columns it has _attempt, _file and _row.
func (t Tables) RowsAt(s control.Snapshot) string {
	return "(" + t.LiveRows(s, t.StoredColumns()) + ")"
}

// PointedAt is a parenthesised query for the rows of DW that some tombstones point at.
// The row's number alone rules most rows out, at a fraction of the cost.
func (t Tables) PointedAt(tombstones string) string {
	return fmt.Sprintf("(SELECT %s FROM %s WHERE _row IN (SELECT _row FROM %[4]s) AND (%[3]s, _attempt, _row) IN (SELECT _time, _attempt, _row FROM %[4]s))",
		t.StoredColumns(), t.From(t.Rows), t.Time(), tombstones)
}

// Unresolved is a query for the open rejects that somebody should look at.
func (t Tables) Unresolved(s control.Snapshot) string {
	return fmt.Sprintf("(%s AND %s)", t.OpenRejects(s), CountsAsRejected)
}

// LiveOnly is a parenthesised query for the rows that one snapshot shows and the other does not.
func (t Tables) LiveOnly(s, other control.Snapshot) string {
	live, written := t.LiveRows(s, t.StoredColumns()), Visible(other, "_attempt", "_file")
	query := fmt.Sprintf("%s AND NOT (%s)", live, written)
	if dead := t.DeadRows(other); dead != "" {
		dead = fmt.Sprintf("(%s AND NOT (%s))", dead, Visible(s, "_by_attempt", "_by_file"))
		query += fmt.Sprintf(" UNION ALL %s AND %s AND _attempt IN (SELECT _attempt FROM %s) AND (_attempt, _row) IN (SELECT _attempt, _row FROM %[3]s)",
			live, written, dead)
	}
	return "(" + query + ")"
}

// InTransit is SQL that tells whether a row is on its way from or to the archive.
func (t Tables) InTransit(transit *control.Transit) string {
	return fmt.Sprintf("(%s AND _attempt <= %d)", InMonths(t.Time(), transit.Month), transit.Through)
}

// Traced is a query for some columns of an attempt's traces of one fate.
func (t Tables) Traced(attempt uint32, fate Fate, columns string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s AND _attempt = %d AND fate = '%s'", columns, t.Traces, t.Ours(), attempt, fate)
}
