package reference

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// row is one of DW's, with the columns and conditions that the question needs.
type row struct {
	at time.Time
	// place is the attempt and the row's number in it, which order the rows of one instant.
	place [2]int64
	cells []export.Value
	// weight is how often the row counts in a balance.
	weight int64
	*layout
}

// layout has the number of the cell of each column, and of each condition.
type layout struct{ columnAt, conditionAt map[string]int }

func (r row) column(name string) export.Value { return r.cells[r.columnAt[name]] }

func (r row) columns(names []string) []export.Value {
	values := make([]export.Value, len(names))
	for i, name := range names {
		values[i] = r.column(name)
	}
	return values
}

func (r row) meets(conditions []project.Expression) bool {
	return !slices.ContainsFunc(conditions, func(e project.Expression) bool { return r.cells[r.conditionAt[e.Text]].Text != "true" })
}

func (r row) follows(other row) bool {
	return other.layout == nil || cmp.Or(r.at.Compare(other.at), slices.Compare(r.place[:], other.place[:])) > 0
}

// read fetches the rows of one KPI, and passes each to the sources. The query takes in a little
// more than are needed, so that only Go decides which period a row is in.
func (c *computation) read(ctx context.Context, w *warehouse.Client, k *project.KPI, sources []*source) error {
	clock := feedtable.TimeField(k.Feed)
	selected := []string{warehouse.Name(clock.Name), "_attempt", "_row"}
	l := &layout{map[string]int{}, map[string]int{}}
	add := func(at map[string]int, name, sql string) {
		if _, known := at[name]; !known {
			at[name], selected = len(selected), append(selected, fmt.Sprintf("%s AS _cell%d", sql, len(selected)))
		}
	}
	names, from := slices.Concat(c.Cuts...), c.period.from
	if k.Feed.Load == project.SCD2 {
		names = append(names, project.ValidFrom, project.ValidTo)
	}
	var wanted []string
	for _, s := range sources {
		if len(s.standIns) > 0 {
			behind, err := s.rowsBehind(clock)
			if err != nil {
				return err
			}
			wanted = append(wanted, behind)
		}
		names = append(names, s.Per...)
		if s.Field != nil {
			names = append(names, s.Field.Name)
		}
		for _, condition := range s.conditions {
			add(l.conditionAt, condition.Text, "toBool("+condition.SQL()+")")
		}
		if !s.Kind.Balance() {
			from = slices.MinFunc([]time.Time{from, s.reach.from}, time.Time.Compare)
		}
	}
	for _, name := range names {
		add(l.columnAt, name, warehouse.Name(name))
	}
	wanted = append(wanted, within(clock, interval{from, c.period.to}))
	query := fmt.Sprintf("SELECT %s FROM %s WHERE (%s)", strings.Join(selected, ", "), c.Rows[k.Feed], strings.Join(slices.Compact(wanted), " OR "))
	if !k.Where.Empty() {
		query += " AND " + k.Where.SQL()
	}
	for name, value := range c.Where {
		query += fmt.Sprintf(" AND %s = %s", warehouse.Name(name), warehouse.Text(value))
	}
	return w.Select(ctx, query, nil, &scanner{computation: c, layout: l, sources: sources, daily: clock.Type == coltype.Date})
}

// within is SQL that takes in the rows of an interval, and a little more.
func within(clock *project.Field, i interval) string {
	condition := fmt.Sprintf("%s < %s", warehouse.Name(clock.Name), edge(clock, i.to, 1))
	if i.from.Year() > 1900 {
		condition += fmt.Sprintf(" AND %s >= %s", warehouse.Name(clock.Name), edge(clock, i.from, -1))
	}
	return condition
}

// edge is a literal a little beyond an instant, in the direction of its sign.
func edge(clock *project.Field, t time.Time, direction int) string {
	if clock.Type == coltype.Date {
		return warehouse.Text(t.AddDate(0, 0, direction).Format(time.DateOnly))
	}
	return fmt.Sprintf("toDateTime64(%s, 6, 'UTC')", warehouse.Text(t.Add(time.Duration(direction)*time.Hour).UTC().Format(time.DateTime)))
}

// scanner is the export.Writer that makes rows.
type scanner struct {
	export.Table
	*computation
	layout  *layout
	sources []*source
	daily   bool
	// days has the start of each date that was met.
	days map[string]time.Time
}

func (s *scanner) Row(cells []export.Value) error {
	r := row{cells: slices.Clone(cells), layout: s.layout}
	var err error
	if r.at, err = s.instant(cells[0].Text); err != nil {
		return err
	}
	for i := range r.place {
		if r.place[i], err = strconv.ParseInt(cells[1+i].Text, 10, 64); err != nil {
			return err
		}
	}
	for _, source := range s.sources {
		s.take(source, r)
	}
	return nil
}

func (s *scanner) instant(text string) (time.Time, error) {
	if !s.daily {
		return time.Parse(time.RFC3339Nano, text)
	}
	if start, known := s.days[text]; known {
		return start, nil
	}
	noon, err := time.ParseInLocation(time.DateTime, text+" 12:00:00", s.At.Location())
	if s.days == nil {
		s.days = map[string]time.Time{}
	}
	s.days[text] = periodAround("day", noon).from
	return s.days[text], err
}
