package feedtable

import (
	"fmt"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// InMonths is SQL that tells whether a time is in one of some months.
func InMonths(time string, months ...control.Month) string {
	if len(months) == 0 {
		return "false"
	}
	return fmt.Sprintf("toYYYYMM(%s) IN (%s)", time, warehouse.List(months, func(m control.Month) string { return fmt.Sprint(int(m)) }))
}

// WithinDays is SQL that tells whether a time is on one of some days, both ends included.
func WithinDays(value string, first, last time.Time) string {
	return fmt.Sprintf("toDate32(%s) BETWEEN toDate32('%s') AND toDate32('%s')", value, first.Format(time.DateOnly), last.Format(time.DateOnly))
}

// OnDays is SQL that tells whether a row of DW is of one of some days. A version is of each day on which it held.
func (t Tables) OnDays(first, last time.Time) string {
	if t.Feed.Load != project.SCD2 {
		return WithinDays(t.Time(), first, last)
	}
	return fmt.Sprintf("%s <= toDate32('%s') AND %s >= toDate32('%s')", project.ValidFrom, last.Format(time.DateOnly), project.ValidTo, first.Format(time.DateOnly))
}

// RowsInScope is a condition on DW's columns: each has one of its texts.
func RowsInScope(feed *project.Feed, scope map[string][]string, params warehouse.Params) (string, error) {
	conditions := []string{"1"}
	for name, texts := range scope {
		if _, err := feed.Field(name); err != nil {
			return "", project.InParameter("where", err)
		}
		conditions = append(conditions, fmt.Sprintf("has([%s], ifNull(toString(%s), ''))", warehouse.List(texts, warehouse.Binder(params)), warehouse.Name(name)))
	}
	return strings.Join(conditions, " AND "), nil
}

// Instant is SQL for the time of a count of microseconds.
func Instant(microseconds string, zone *time.Location) string {
	return fmt.Sprintf("fromUnixTimestamp64Micro(toInt64(%s), %s)", microseconds, warehouse.Text(zone.String()))
}
