package ingest

import (
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dchest/siphash"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// column types and checks the cells of one declared column, for one worker.
type column struct {
	*project.Column
	parse  func(*coltype.Parser, []byte) *coltype.Problem
	parser coltype.Parser
	layout coltype.Layout

	cleanups   []cleanup
	nullValues []coltype.Value
	fallback   *coltype.Value
	checks     []check
	pattern    *regexp.Regexp
	hashKey    [2]uint64
	// keyMask has all bits set in a column of the key, and else none.
	// hashMask has none set in a column that is not compared.
	keyMask, hashMask uint64
	// ofPath is set if no cell of the row goes into it.
	ofPath bool
	// takesAnyText is set if nothing but trimming can change or refuse a cell.
	takesAnyText                    bool
	refusesNullMark, refusesRounded bool
	// afterPoint is as in a numberUse. A sheet's reader sees to that itself, since it knows numbers from text.
	afterPoint string
	ofSheet    bool
	// valueGroup is the number of the pattern's group that has the value, or 0. It is not used while the cells are DW's.
	valueGroup int
	stored     bool

	nulls, data []byte
	repaired    [len(coltype.RepairNames)]int64
	figures     figures
	// lastAt is where the last row's text starts in data.
	lastAt int
}

func newColumn(feed *project.Feed, declared *project.Column, secret [16]byte) (*column, error) {
	definition := declared.Definition()
	c := &column{Column: declared, parse: definition.Parse, layout: definition.Layout, parser: coltype.Parser{
		Size: declared.Size(), Format: declared.Format, ClockChange: declared.ClockChange, Round: declared.Round, DecimalMark: '.', Zone: feed.Zone,
		Century: declared.Century, Currency: declared.Currency,
	}}
	c.hashKey[0], c.hashKey[1] = siphash.Hash128(binary.LittleEndian.Uint64(secret[:]), binary.LittleEndian.Uint64(secret[8:]), []byte(c.Name))
	// Numbers in project files have a decimal point, whatever the source has.
	if err := c.compile(); err != nil {
		return nil, project.Fault(c.At, "column.invalid", "column", c.Name, "cause", err)
	}
	c.parser.Bounded, c.parser.Currencies, c.parser.Clocks = c.Name == feed.Time, nil, 0
	c.refusesNullMark = feed.Source.OfFiles && feed.Source.Escape == ""
	c.refusesRounded = feed.Source.OfFiles && !c.Round && c.pattern == nil && (c.layout == coltype.LayoutText || c.Type.Exact())
	if end := afterPoint.FindStringSubmatch(c.Format); end != nil && feed.Source.OfFiles && !strings.Contains(end[1], "-") {
		c.afterPoint = end[1]
	}
	c.takesAnyText = c.layout == coltype.LayoutText && c.cleanups == nil && len(c.Nulls) == 0 && !c.verifies()
	if slices.Contains(feed.Identity(), c.Name) {
		c.keyMask = math.MaxUint64
	}
	if feed.Load != project.SCD2 || !c.IsDate() {
		c.hashMask = math.MaxUint64
	}
	c.ofPath = len(c.From) > 0 && !slices.ContainsFunc(c.From, func(from string) bool { return !feed.FromPath(from) })
	if feed.Source.Decimal == "," {
		c.parser.DecimalMark = ','
	}
	return c, nil
}

var noValue = &coltype.Problem{Rule: "required", Message: message.New("cell.required")}

// nullWords often stand for no value among numbers and dates. A profile proposes them, and a load never assumes so.
var nullWords = []string{
	"NA", "N/A", "n/a", "na", "#N/A", "NULL", "null", "Null", "None", "none", "NaN", "nan", "NaT", `\N`,
	"-", "--", "—", "/", "?", "无", "未知", "暂无", "0000-00-00", "0000-00-00 00:00:00", "9999-12-31",
}

// read types and checks a cell. A cell with a problem reads as null.
func (c *column) read(cell []byte) *coltype.Problem {
	v := &c.parser.Value
	*v = coltype.Value{}
	text := cell
	if c.Trim == nil || *c.Trim || c.layout != coltype.LayoutText {
		text = trim(cell)
	}
	if len(text) != len(cell) {
		v.Repairs = coltype.RepairTrim
	}
	if c.cleanups != nil {
		text = c.clean(text)
	}
	var wrong *coltype.Problem
	if c.valueGroup > 0 && !c.stored && !c.isNull(text) {
		text, wrong = c.extract(text)
	}
	if c.afterPoint != "" && !c.ofSheet && wrong == nil && !c.isNull(text) {
		text, wrong = c.restoreZeros(text)
	}
	repaired := v.Repairs
	switch {
	case wrong != nil:
	case c.isNull(text):
		v.Null, v.Plain = true, len(text) == 0
	case mayBeDamaged(text) && c.damage(text) != nil:
		wrong = c.damage(text)
	default:
		if wrong = c.parse(&c.parser, text); wrong == nil && !v.Null && c.verifies() {
			wrong = c.verify(text)
		}
	}
	if repaired != 0 {
		v.Plain, v.Repairs = false, v.Repairs|repaired
	}
	switch {
	case wrong != nil:
		*v = coltype.Value{Null: true}
		if wrong.Rule == "type" && slices.Contains(nullWords, string(text)) {
			return &coltype.Problem{Rule: "type", Message: message.New("cell.may_be_null", "cause", wrong.Message)}
		}
	case v.Null && c.fallback != nil:
		*v = *c.fallback
	case v.Null && c.Required:
		return noValue
	}
	return wrong
}

func (c *column) isNull(text []byte) bool {
	return len(text) == 0 || len(c.Nulls) > 0 && slices.Contains(c.Nulls, string(text))
}

func (c *column) verifies() bool { return c.checks != nil || c.nullValues != nil || c.pattern != nil }

func (c *column) countRepairs() {
	for i := range c.repaired {
		c.repaired[i] += int64(c.parser.Value.Repairs >> i & 1)
	}
}

func (c *column) report(t *Tally) {
	for i, values := range c.repaired {
		if values > 0 {
			t.countRepairs(c.Name, coltype.RepairNames[i], values)
		}
	}
	if c.Type.Exact() {
		t.addTotal(c.Name, c.figures.exact.decimal(c.Scale))
	}
	t.addCurrencies(c.Name, c.parser.Currencies)
	t.addClocks(c.Name, c.parser.Clocks)
	c.repaired, c.parser.Currencies, c.parser.Clocks = [len(coltype.RepairNames)]int64{}, nil, 0
}
