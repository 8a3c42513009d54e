package ingest

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dchest/siphash"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
)

// column types and checks the cells of one declared column, for one worker.
type column struct {
	*project.Column
	parse func(text []byte) *problem
	// value is the cell that was read last.
	value value

	mends          []mend
	decimalMark    byte
	commaAmbiguous bool
	zone           zoneCache
	nullNumbers    []decimal.Decimal
	nullValues     []value
	fallback       *value
	checks         []check
	pattern        *regexp.Regexp
	hashKey        [2]uint64
	wire           wire
	// keyMask has all bits set in a column of the key, and else none.
	keyMask uint64
	// takesAnyText is set if nothing but trimming can change or refuse a cell.
	takesAnyText bool

	nulls, data []byte
	repaired    [len(repairNames)]int64
	total       total
}

func newColumn(feed *project.Feed, declared *project.Column, secret [16]byte) (*column, error) {
	c := &column{Column: declared, decimalMark: '.', zone: zoneCache{zone: feed.Zone}}
	c.hashKey[0], c.hashKey[1] = siphash.Hash128(binary.LittleEndian.Uint64(secret[:]), binary.LittleEndian.Uint64(secret[8:]), []byte(c.Name))
	switch c.Type {
	case project.String:
		c.parse, c.wire = c.parseString, wireText
	case project.Int, project.Decimal:
		c.parse = c.parseExact
		if c.Precision > 18 {
			c.wire = wire128
		}
	case project.Float:
		c.parse, c.wire = c.parseFloat, wireFloat
	case project.Bool:
		c.parse, c.wire = c.parseBool, wire8
	case project.Date:
		c.parse, c.wire = c.parseDate, wire32
	case project.DateTime:
		c.parse = c.parseDateTime
	}
	// Numbers in project files have a decimal point, whatever the source has.
	if err := c.compile(); err != nil {
		return nil, &project.Error{At: c.At, Message: fmt.Sprintf("column %q: %v", c.Name, err)}
	}
	c.takesAnyText = c.wire == wireText && c.mends == nil && len(c.Nulls) == 0 && !c.verifies()
	if slices.Contains(feed.Identity(), c.Name) {
		c.keyMask = math.MaxUint64
	}
	if feed.Source.Decimal == "," {
		c.decimalMark = ','
	}
	return c, nil
}

// read types and checks a cell. A cell with a problem reads as null.
func (c *column) read(cell []byte) *problem {
	v := &c.value
	*v = value{}
	text := cell
	if c.Trim == nil || *c.Trim || c.wire != wireText {
		text = trim(cell)
	}
	if len(text) != len(cell) {
		v.repairs = repairTrim
	}
	if c.mends != nil {
		text = c.mend(text)
	}
	mended := v.repairs
	var wrong *problem
	if len(text) == 0 || len(c.Nulls) > 0 && slices.Contains(c.Nulls, string(text)) {
		v.null, v.plain = true, len(text) == 0
	} else if wrong = c.parse(text); wrong == nil && !v.null && c.verifies() {
		wrong = c.verify(text)
	}
	if mended != 0 {
		v.plain, v.repairs = false, v.repairs|mended
	}
	switch {
	case wrong != nil:
		*v = value{null: true}
		if wrong.rule == "type" && slices.Contains(nullWords, string(text)) {
			return typeProblem(wrong.message + "; if it stands for no value, list it in `nulls`")
		}
	case v.null && c.fallback != nil:
		*v = *c.fallback
	case v.null && c.Required:
		return noValue
	}
	return wrong
}

func (c *column) verifies() bool { return c.checks != nil || c.nullValues != nil || c.pattern != nil }

func (c *column) countRepairs() {
	for i := range c.repaired {
		c.repaired[i] += int64(c.value.repairs >> i & 1)
	}
}

func (c *column) report(t *Tally) {
	for i, values := range c.repaired {
		if values > 0 {
			t.countRepairs(c.Name, repairNames[i], values)
		}
	}
	if c.Type.Exact() {
		t.addTotal(c.Name, c.total.decimal(c.Scale))
	}
	c.repaired, c.total = [len(repairNames)]int64{}, total{}
}

func (c *column) parseString(text []byte) *problem {
	c.value.text, c.value.plain = text, true
	return nil
}

var notBool = typeProblem("not true or false; 1, 0, yes, no, y, n, t, f, 是 and 否 are read too")

func (c *column) parseBool(text []byte) *problem {
	c.value.plain = string(text) == "true" || string(text) == "false"
	switch strings.ToLower(c.narrow(text)) {
	case "true", "t", "1", "yes", "y", "是", "真":
		c.value.low = 1
	case "false", "f", "0", "no", "n", "否", "假":
	default:
		return notBool
	}
	return nil
}
