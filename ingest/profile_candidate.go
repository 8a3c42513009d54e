package ingest

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

// candidate reads a column's values as one declaration would, with the code that a load uses.
type candidate struct {
	*column
	misfits int64
	// rivals are the candidates with the same parts of a date in each order, this one among them.
	rivals []*candidate
	// low has the least numbers or moments, and high the greatest, negated.
	low, high extreme

	// A number's digits before its mark; and after it, as written and without trailing zeros.
	whole, places, needed int
	grouped               bool
}

var (
	timeLabel   = regexp.MustCompile(`time|date|\b(at|ts|day)\b|时间|日期`)
	numericDate = regexp.MustCompile(`^\d\d?([-/.])\d\d?[-/.](\d\d)?\d\d(?: \d\d?([:.])\d\d([:.]\d\d)?( [AP]M)?)?$`)

	shortYearOrders = []string{"%y %m %d", "%d %m %y", "%m %d %y"}
)

// newCandidates lists the declarations worth trying on a column with this first value, narrowest first.
func newCandidates(label string, first []byte, zone *time.Location) (candidates []*candidate) {
	add := func(kind coltype.Type, format, mark string, strip ...string) *candidate {
		declared := &project.Column{Field: project.Field{Type: kind}, Format: format, Strip: strip}
		c, _ := newColumn(&project.Feed{Zone: zone, Source: project.Source{Decimal: mark}}, declared, [16]byte{}) // these declarations are sound
		candidates = append(candidates, &candidate{column: c})
		return candidates[len(candidates)-1]
	}
	addOrders := func(kind coltype.Type, mark, clock string, orders ...string) {
		var rivals []*candidate
		for _, order := range orders {
			rivals = append(rivals, add(kind, strings.ReplaceAll(order, " ", mark)+clock, ""))
		}
		for _, t := range rivals {
			t.rivals = rivals
		}
	}
	timeLike, digits := timeLabel.MatchString(labelWords(label)), strings.Trim(string(first), "0123456789") == ""
	if parts := numericDate.FindStringSubmatch(string(first)); parts != nil {
		kind, clock := clockOf(parts)
		if parts[2] == "" {
			addOrders(kind, parts[1], clock, shortYearOrders...)
		} else {
			addOrders(kind, parts[1], clock, "%d %m %Y", "%m %d %Y")
		}
	}
	// Bare digits are more often a number than a date, unless the column's name says otherwise.
	if !digits || timeLike {
		add(coltype.Date, "", "")
		add(coltype.DateTime, "", "")
	}
	if digits && timeLike {
		switch len(first) {
		case len("240305"):
			addOrders(coltype.Date, "", "", shortYearOrders...)
		case len("1709647440"):
			add(coltype.DateTime, "epoch", "")
		case len("1709647440000"):
			add(coltype.DateTime, "epoch_ms", "")
		}
	}
	for _, mark := range []string{".", ","} {
		add(coltype.Decimal, "", mark)
		if first[len(first)-1] == '%' {
			add(coltype.Decimal, "", mark, "%")
		}
	}
	if len(first) > 1 { // a lone letter is more often a code
		add(coltype.Bool, "", "")
	}
	return candidates
}

// clockOf gives the type of a match of numericDate, and the format of its time of day.
func clockOf(parts []string) (coltype.Type, string) {
	if parts[3] == "" {
		return coltype.Date, ""
	}
	clock := " %H" + parts[3] + "%M"
	if parts[4] != "" {
		clock += parts[3] + "%S"
	}
	if parts[5] != "" {
		clock = strings.Replace(clock, "%H", "%I", 1) + " %p"
	}
	return coltype.DateTime, clock
}

// readings lists the formats that fit the values as well as this one's.
func (t *candidate) readings() (formats []string) {
	for _, rival := range t.rivals {
		if rival.misfits == t.misfits {
			formats = append(formats, rival.Format)
		}
	}
	return formats
}

func (t *candidate) try(text []byte) {
	if t.Type == coltype.Decimal {
		t.tryNumber(t.clean(text))
	} else if t.read(text) != nil {
		t.misfits++
	} else if count := int64(t.parser.Value.Low); t.parser.Value.Negative {
		t.note(decimal.NewFromInt(-count))
	} else {
		t.note(decimal.NewFromInt(count))
	}
}

func (t *candidate) tryNumber(text []byte) {
	bare, wrong := t.parser.BareNumber(text)
	number, err := decimal.NewFromString(bare)
	if wrong != nil || err != nil || !coltype.Reasonable(number) {
		t.misfits++
		return
	}
	whole, fraction, _ := strings.Cut(number.Abs().String(), ".")
	places := -int(number.Exponent())
	if _, plain := t.parser.AlreadyBare(text); !plain {
		places-- // bareNumber adds a zero
	}
	t.whole, t.places, t.needed = max(t.whole, len(whole)), max(t.places, places, len(fraction)), max(t.needed, len(fraction))
	t.grouped = t.grouped || slices.Contains(text, ',')
	t.note(number)
}

func (t *candidate) note(number decimal.Decimal) {
	t.low.add(number)
	t.high.add(number.Neg())
}

// declare fills in the type and the range.
func (t *candidate) declare(p *ColumnProfile) {
	p.Type, p.Format, p.Strip, p.Misfits = t.Type, t.Format, append(p.Strip, t.Strip...), t.misfits
	least, most := t.low.first, t.high.first.Neg()
	switch t.Type {
	case coltype.Bool:
	case coltype.Date:
		day := func(n decimal.Decimal) string {
			return time.Unix(n.IntPart()*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}
		p.Least, p.Most = day(least), day(most)
	case coltype.DateTime:
		at := func(n decimal.Decimal) string {
			return time.UnixMicro(n.IntPart()).In(t.parser.Zone).Format(time.DateTime)
		}
		p.Least, p.Most = at(least), at(most)
	default:
		p.Least, p.Most, p.Sentinels = least.String(), most.String(), t.sentinels()
		// More places than any money has are a measurement's.
		const mostPlaces, usualDigits, mostDigits = 9, 18, 38
		switch {
		case t.needed > mostPlaces || t.whole+t.places > mostDigits:
			p.Type = coltype.Float
		case t.needed == 0 && t.places <= 1 && t.whole <= usualDigits:
			p.Type = coltype.Int
		case t.whole+t.places > usualDigits:
			p.Scale, p.Precision = t.places, mostDigits
		default:
			p.Scale = t.places
		}
	}
}

var nines = regexp.MustCompile(`^-?999+(\.9+)?$`)

// sentinels finds an end of the range that is all nines and stands apart, or is a negative
// whole number that repeats and lies far below all others.
func (t *candidate) sentinels() (found []string) {
	if !t.low.hasNext {
		return nil
	}
	low, rest := t.low, t.high.first.Neg().Sub(t.low.next)
	far := low.gap().GreaterThan(rest) || low.next.Sign() >= 0
	if low.ninesApart() || far && low.count > 1 && low.first.IsInteger() && low.first.IntPart() <= -99 {
		found = append(found, low.first.String())
	}
	if t.high.ninesApart() {
		found = append(found, t.high.first.Neg().String())
	}
	return found
}

// extreme keeps the least of the numbers that it is given, how often that came, and the next.
type extreme struct {
	first, next decimal.Decimal
	count       int64
	hasNext     bool
}

func (e *extreme) add(number decimal.Decimal) {
	if e.hasNext && number.GreaterThanOrEqual(e.next) {
		return
	}
	switch order := number.Cmp(e.first); {
	case e.count == 0 || order < 0:
		*e = extreme{number, e.first, 1, e.count > 0}
	case order == 0:
		e.count++
	default:
		e.next, e.hasNext = number, true
	}
}

func (e *extreme) gap() decimal.Decimal { return e.next.Sub(e.first) }

func (e *extreme) ninesApart() bool {
	return nines.MatchString(e.first.String()) && e.gap().GreaterThan(e.first.Abs().Shift(-1))
}
