package project

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Aggregate is the kind of a measure.
type Aggregate string

// The kinds of measure.
const (
	Sum      Aggregate = "sum"
	Count    Aggregate = "count"
	Avg      Aggregate = "avg"
	Min      Aggregate = "min"
	Max      Aggregate = "max"
	Distinct Aggregate = "distinct"
	Quantile Aggregate = "quantile"
	Last     Aggregate = "last"
	// Closing is the sum on the period's last day, and DailyAvg the mean of its days' sums.
	Closing  Aggregate = "closing"
	DailyAvg Aggregate = "daily_avg"
	// Elapsed is the length of the period, as far as it has passed.
	Elapsed Aggregate = "elapsed"
	// Computed is a ratio or an expression.
	Computed Aggregate = "expression"
)

// Balance tells whether the kind reads what holds on each day, and not what happened in a period.
func (a Aggregate) Balance() bool { return a == Closing || a == DailyAvg }

// The units of an Elapsed measure.
const (
	Seconds = "seconds"
	Days    = "days"
)

// QuantilePlaces is how many decimal places a quantile's level may have.
const QuantilePlaces = 6

// Measure is one figure of a KPI.
type Measure struct {
	Name        string     `yaml:"name"`
	Label       string     `yaml:"label"`
	Description string     `yaml:"description"`
	Show        *Show      `yaml:"show"`
	Hidden      bool       `yaml:"hidden"`
	Where       Expression `yaml:"where"`
	Window      Window     `yaml:"window"`
	Sum         string     `yaml:"sum"`
	Count       string     `yaml:"count"`
	Avg         string     `yaml:"avg"`
	Min         string     `yaml:"min"`
	Max         string     `yaml:"max"`
	Distinct    string     `yaml:"distinct"`
	Quantile    string     `yaml:"quantile"`
	Level       *Number    `yaml:"level"`
	Last        string     `yaml:"last"`
	Per         []string   `yaml:"per"`
	Closing     string     `yaml:"closing"`
	DailyAvg    string     `yaml:"daily_avg"`
	Elapsed     string     `yaml:"elapsed"`
	Ratio       []string   `yaml:"ratio"`
	Expression  string     `yaml:"expression"`

	KPI  *KPI      `yaml:"-"`
	Kind Aggregate `yaml:"-"`
	// Field is the column measured. Elapsed and Computed measures and a count of rows have none.
	Field *Field `yaml:"-"`
	// Formula is set for a Computed measure.
	Formula *Formula `yaml:"-"`
}

// Numeric tells whether the measure's values are numbers.
func (m *Measure) Numeric() bool { return m.Kind != Min && m.Kind != Max || m.Field.Type.Numeric() }

func (m *Measure) check(k *KPI, path string) {
	d := k.document
	m.KPI = k
	d.checkName(path+".name", "noun.measure", m.Name)
	if !m.Where.Empty() {
		m.Where.check(d, path+".where")
	}
	kinds, column := 0, ""
	for kind, text := range map[Aggregate]string{
		Sum: m.Sum, Count: m.Count, Avg: m.Avg, Min: m.Min, Max: m.Max, Distinct: m.Distinct,
		Quantile: m.Quantile, Last: m.Last, Closing: m.Closing, DailyAvg: m.DailyAvg, Elapsed: m.Elapsed, Computed: m.Expression,
	} {
		if text != "" {
			kinds, m.Kind, column = kinds+1, kind, text
		}
	}
	if m.Ratio != nil {
		kinds, m.Kind = kinds+1, Computed
	}
	var err error
	switch {
	case kinds != 1:
		d.fail(path, "kpi.measure_kind_missing")
		return
	case m.Kind == Elapsed:
		oneOf(d, path+".elapsed", "noun.unit", &m.Elapsed, Seconds, Days)
	case m.Kind == Computed, m.Kind == Count && column == "*":
	default:
		if m.Field, err = k.Feed.Field(column); err != nil {
			d.add(path, err)
		} else if (m.Kind == Sum || m.Kind == Avg || m.Kind == Quantile || m.Kind == Last || m.Kind.Balance()) && !m.Field.Type.Numeric() {
			d.fail(path, "kpi.measure_needs_number", "kind", m.Kind, "column", column, "type", m.Field.Type)
		}
	}
	m.checkOptions(d, path)
	if feed := k.Feed; m.Kind.Balance() && feed.Model != nil && slices.Contains([]string{"", ValidFrom, ValidTo}, feed.Time) {
		d.fail(path, "kpi.balance_needs_days", "kind", m.Kind, "feed", feed.Name)
	}
	if m.Kind == Last && m.readsDailySnapshots() {
		d.fail(path+".last", "kpi.last_on_snapshots", "feed", k.Feed.Name, "column", column)
	}
}

// readsDailySnapshots tells whether each business date has a row for each of the measure's accounts.
// Readings that have a time of day are no snapshots, whatever files they come in.
func (m *Measure) readsDailySnapshots() bool {
	feed := m.KPI.Feed
	clock, err := feed.Field(feed.Time)
	if err != nil || !feed.Dated() && feed.Model == nil {
		return false
	}
	daily := !clock.Type.HasClock() || slices.ContainsFunc(feed.Columns, func(c *Column) bool { return c.Name == clock.Name && c.IsDate() })
	set := func(names ...string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return daily && slices.Equal(set(feed.Key...), set(append([]string{feed.Time}, m.Per...)...))
}

// ReadsBalance tells whether the measure is a balance, or is computed from one. Such a measure has no hours.
func (m *Measure) ReadsBalance() bool {
	return m.Kind.Balance() || slices.ContainsFunc(m.Formula.Operands(), (*Measure).ReadsBalance)
}

func (m *Measure) checkOptions(d *document, path string) {
	switch {
	case m.Level != nil && m.Kind != Quantile:
		d.fail(path+".level", "kpi.level_misplaced")
	case m.Per != nil && m.Kind != Last:
		d.fail(path+".per", "kpi.per_misplaced")
	case m.Window != Window{} && (m.Kind == Computed || m.Kind == Elapsed):
		d.fail(path+".window", "kpi.window_misplaced")
	case m.Kind == Quantile:
		m.Level = cmp.Or(m.Level, &Number{decimal.New(5, -1)})
		if m.Level.IsNegative() || m.Level.GreaterThan(decimal.New(1, 0)) || !m.Level.Shift(QuantilePlaces).IsInteger() {
			d.fail(path+".level", "kpi.level_out_of_range", "places", QuantilePlaces)
		}
	case m.Kind == Last && m.Per == nil:
		for _, dimension := range m.KPI.Dimensions {
			m.Per = append(m.Per, dimension.Name)
		}
	case m.Kind == Last:
		for _, name := range m.Per {
			if _, err := m.KPI.Feed.Field(name); err != nil {
				d.add(path+".per", err)
			}
		}
	}
}

// Window widens the rows that a measure reads beyond its period. The zero Window is the period itself.
type Window struct {
	// ToDate is all rows up to the period's end, and Before is all rows before its start.
	ToDate, Before bool
	// Days is so many days up to the period's end.
	Days int
}

var windowDays = regexp.MustCompile(`^([1-9]\d{0,3})d$`)

// UnmarshalYAML reads to_date, before, or a number of days such as 90d.
func (w *Window) UnmarshalYAML(node *yaml.Node) error {
	w.ToDate, w.Before = node.Value == "to_date", node.Value == "before"
	if days := windowDays.FindStringSubmatch(node.Value); days != nil {
		w.Days, _ = strconv.Atoi(days[1])
	}
	if *w == (Window{}) {
		return nodeError(node, message.Error("kpi.window_invalid"))
	}
	return nil
}
