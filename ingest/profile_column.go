package ingest

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// ColumnProfile is a declaration that reads a column of a file, and what its values are like.
type ColumnProfile struct {
	// Column has no Name, and no checks.
	project.Column
	// Label is the file's name for the column, and may be empty.
	Label string
	// Empty counts the nulls, and Misfits the values that the declaration rejects.
	Empty, Misfits int64
	// Distinct is an estimate if Estimated is set. Unique tells that no value was seen twice.
	Distinct          int64
	Estimated, Unique bool
	// Least and Most are the range of numbers and dates. Text has that of its lengths, since it may be sensitive.
	Least, Most string
	// Sentinels are numbers that may stand for no value.
	Sentinels []string
	// Doubt says what the file alone cannot decide.
	Doubt string
}

// observer sees each value of one column, in bounded memory.
type observer struct {
	label string
	zone  *time.Location
	// values counts the cells that are neither empty nor one of nullWords.
	empty, values     int64
	words             map[string]int64
	shortest, longest int
	// digits counts the values that have nothing else.
	digits int64
	// backquoted counts the cells that start with a backquote, which keeps a spreadsheet from making them numbers, and bare the others.
	backquoted, bare int64
	// code is set by digits that are no quantity: a leading zero, or too many.
	code bool
	// wrapped is set by a value written as ="007", which keeps a spreadsheet from making it a number.
	wrapped bool
	// shortened is set by a long number as a spreadsheet shows it, such as 6.22202E+15.
	shortened  bool
	distinct   distinctCounter
	secrets    secretCounter
	candidates []*candidate
}

func newObserver(label string, zone *time.Location, columns int) *observer {
	return &observer{label: label, zone: zone, words: map[string]int64{}, distinct: newDistinctCounter(columns)}
}

const wrapStart, wrapEnd, backquote = `="`, `"`, "`"

var shortenedNumber = regexp.MustCompile(`^[1-9]([.,]\d{1,5})?E\+(1[1-9]|2\d)$`)

func (o *observer) see(text []byte) {
	if inner, ok := bytes.CutPrefix(text, []byte(wrapStart)); ok && len(inner) > 0 && bytes.Index(inner, []byte(wrapEnd)) == len(inner)-1 {
		text, o.wrapped = trim(inner[:len(inner)-1]), true
	}
	if inner, ok := bytes.CutPrefix(text, []byte(backquote)); ok {
		text = trim(inner)
		o.backquoted++
	} else if len(text) > 0 {
		o.bare++
	}
	if len(text) == 0 {
		o.empty++
		return
	}
	o.distinct.add(text)
	if slices.Contains(nullWords, string(text)) {
		o.words[string(text)]++
		return
	}
	length := utf8.RuneCount(text)
	if o.values++; o.values == 1 {
		o.shortest, o.candidates = length, newCandidates(o.label, text, o.zone)
	}
	o.shortest, o.longest = min(o.shortest, length), max(o.longest, length)
	const longestQuantity = 14
	if len(bytes.TrimLeft(text, "0123456789")) == 0 {
		o.digits++
		o.code = o.code || len(text) > 1 && text[0] == '0' || len(text) > longestQuantity
	}
	o.shortened = o.shortened || bytes.Contains(text, []byte("E+")) && shortenedNumber.Match(text)
	o.secrets.add(text)
	for _, t := range o.candidates {
		// A candidate that plainly fails is given up, since failing is slow.
		if t.misfits > 1000 && t.misfits > o.values/2 {
			t.misfits++
		} else {
			t.try(text)
		}
	}
}

// numbered tells whether all values are digits of one length, and too many of them for that to be chance.
func (o *observer) numbered() bool {
	const shortestCode = 6
	return o.digits == o.values && o.shortest == o.longest && o.shortest >= shortestCode
}

// fits allows one bad value in a hundred, which a load would reject. Among identifiers, an odd one is no mistake.
func (o *observer) fits(t *candidate) bool {
	return t != nil && (t.misfits == 0 || 100*t.misfits <= o.values && !namesID(o.label))
}

func (o *observer) number(mark byte) *candidate {
	var best *candidate
	for _, t := range o.candidates {
		if t.Type == coltype.Decimal && t.parser.DecimalMark == mark && (best == nil || t.misfits < best.misfits) {
			best = t
		}
	}
	return best
}

func (o *observer) profile(decimalMark string, semicolons bool) ColumnProfile {
	p := ColumnProfile{Label: o.label, Empty: o.empty, Distinct: o.distinct.count(), Estimated: o.distinct.sampling > 0, Unique: !o.distinct.repeats}
	if o.wrapped {
		p.Strip = []string{wrapStart, wrapEnd}
	}
	if o.shortened {
		p.Doubt = message.Text("profile.shortened_numbers")
	}
	chosen, doubt := o.choose(decimalMark, semicolons)
	// In text, a backquote that most values lack is part of the value.
	if o.backquoted > o.bare || o.backquoted > 0 && chosen != nil {
		p.Strip = append(p.Strip, backquote)
	}
	// A flag or a small count is no secret, whatever its name.
	const shortestSecret = 7
	if chosen == nil || chosen.Type != coltype.Bool && o.longest >= shortestSecret {
		p.Mask.Kind = o.secrets.mask(o.label)
	}
	if chosen == nil || p.Masked() {
		p.Type, p.Doubt = coltype.String, cmp.Or(doubt, p.Doubt)
		if count := o.words[nullMark]; count > 0 {
			p.Nulls, p.Empty, p.Distinct = []string{nullMark}, p.Empty+count, p.Distinct-1
		}
		if o.values > 0 {
			p.Least, p.Most = fmt.Sprint("length ", o.shortest), fmt.Sprint("length ", o.longest)
		}
		return p
	}
	for _, word := range nullWords {
		if count := o.words[word]; count > 0 {
			p.Nulls, p.Empty, p.Distinct = append(p.Nulls, word), p.Empty+count, p.Distinct-1
		}
	}
	chosen.declare(&p)
	return p
}

// choose gives the candidate that fits best, or nil for text. Of equal ones, the first is the narrowest.
func (o *observer) choose(decimalMark string, semicolons bool) (best *candidate, doubt string) {
	if namesCode(o.label) {
		return nil, ""
	}
	number := o.number((decimalMark + ".")[0])
	for _, t := range o.candidates {
		if o.fits(t) && (t.Type != coltype.Decimal || t == number && !o.code) && (best == nil || t.misfits < best.misfits) {
			best = t
		}
	}
	switch {
	case best == nil:
	case best == number && decimalMark == "" && semicolons && best.grouped:
		return nil, message.Text("profile.comma_ambiguous")
	case len(best.readings()) > 1:
		return nil, message.Text("profile.dates_ambiguous", "formats", quoteAll(best.readings()), "type", best.Type)
	case best == number && o.label == "" && o.numbered():
		return nil, message.Text("profile.likely_code")
	}
	return best, ""
}
