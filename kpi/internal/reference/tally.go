package reference

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// summedFloatPlaces is where the manual says that a float is cut before it is added.
const summedFloatPlaces = 30

// tally is what one source has seen of one group.
type tally struct {
	count   int64
	sum     decimal.Decimal
	extreme export.Value
	seen    map[string]bool
	values  []decimal.Decimal
}

func (t *tally) add(m *project.Measure, r row) {
	t.count++
	if m.Kind == project.Count {
		return
	}
	value := r.column(m.Field.Name)
	switch m.Kind {
	case project.Distinct:
		if t.seen == nil {
			t.seen = map[string]bool{}
		}
		t.seen[value.Text] = true
	case project.Min, project.Max:
		if t.count == 1 || (order(m.Field.Type, value.Text, t.extreme.Text) < 0) == (m.Kind == project.Min) {
			t.extreme = value
		}
	case project.Quantile:
		t.values = append(t.values, number(value.Text))
	default:
		addend := number(value.Text)
		if m.Field.Type == coltype.Float {
			addend = addend.Truncate(summedFloatPlaces)
		}
		if m.Kind.Balance() {
			addend = addend.Mul(decimal.NewFromInt(r.weight))
		}
		t.sum = t.sum.Add(addend)
	}
}

// number reads what the warehouse client wrote for a numeric column, which is always plain digits.
func number(text string) decimal.Decimal { return decimal.RequireFromString(text) }

func order(of coltype.Type, a, b string) int {
	switch {
	case of.Numeric():
		return number(a).Cmp(number(b))
	case of == coltype.DateTime:
		first, _ := time.Parse(time.RFC3339Nano, a)
		second, _ := time.Parse(time.RFC3339Nano, b)
		return first.Compare(second)
	}
	return strings.Compare(a, b)
}

// value may be called on nil, which has seen no row.
func (t *tally) value(m *project.Measure) Value {
	if t == nil {
		t = &tally{}
	}
	switch {
	case m.Kind == project.Count:
		return Value{Number: big.NewRat(t.count, 1)}
	case m.Kind == project.Distinct:
		return Value{Number: big.NewRat(int64(len(t.seen)), 1)}
	case m.Kind == project.Sum, m.Kind == project.Last && t.count > 0:
		return Value{Number: t.sum.Rat()}
	case t.count == 0:
		return Value{}
	case m.Kind == project.Avg:
		return Value{Number: new(big.Rat).Quo(t.sum.Rat(), big.NewRat(t.count, 1))}
	case m.Kind == project.Quantile:
		return Value{Number: quantile(t.values, m.Level.Decimal).Rat()}
	case m.Field.Type.Numeric():
		return Value{Number: number(t.extreme.Text).Rat()}
	}
	return Value{Text: t.extreme}
}

func quantile(values []decimal.Decimal, level decimal.Decimal) decimal.Decimal {
	slices.SortFunc(values, decimal.Decimal.Cmp)
	position := level.Mul(decimal.NewFromInt(int64(len(values) - 1)))
	below, above := values[position.Floor().IntPart()], values[position.Ceil().IntPart()]
	return below.Add(above.Sub(below).Mul(position.Sub(position.Floor())))
}
