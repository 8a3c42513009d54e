package stale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// firstDay is the earliest that DW can store.
const firstDay = "1900-01-01"

// days is a set of them, each as 2024-03-05: those that are listed, and all from one on.
type days struct {
	listed map[string]bool
	from   string
}

func (d *days) add(more ...string) {
	if d.listed == nil {
		d.listed = map[string]bool{}
	}
	for _, day := range more {
		d.listed[day] = true
	}
}

func (d *days) addFrom(day string) { d.from = min(cmp.Or(d.from, day), day) }

func (d days) empty() bool { return d.from == "" && len(d.listed) == 0 }

func (d days) has(day string) bool { return d.listed[day] || d.from != "" && day >= d.from }

// hold is SQL that tells whether a time is on one of them.
func (d days) hold(time string) string {
	condition := "0"
	if d.from != "" {
		condition = fmt.Sprintf("toDate32(%s) >= toDate32(%s)", time, warehouse.Text(d.from))
	}
	if len(d.listed) > 0 {
		condition += fmt.Sprintf(" OR toDate32(%s) IN (%s)", time, warehouse.List(slices.Sorted(maps.Keys(d.listed)), warehouse.Text))
	}
	return "(" + condition + ")"
}

func daysOf(m control.Month) (all []string) {
	for day := time.Date(int(m)/100, time.Month(m%100), 1, 0, 0, 0, 0, time.UTC); control.MonthOf(day) == m; day = day.AddDate(0, 0, 1) {
		all = append(all, day.Format(time.DateOnly))
	}
	return all
}
