package ingest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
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

// wire is how a value is laid out in a block.
type wire uint8

const (
	wire64 wire = iota
	wireText
	wire8
	wire32
	wire128
	wireFloat
)

func newColumn(feed *project.Feed, declared *project.Column, secret [16]byte) (*column, error) {
	c := &column{Column: declared, decimalMark: '.', zone: zoneCache{zone: feed.Zone}}
	c.hashKey[0], c.hashKey[1] = siphash.Hash128(binary.LittleEndian.Uint64(secret[:]), binary.LittleEndian.Uint64(secret[8:]), []byte(c.Name))
	switch c.Type {
	case project.String:
		c.parse, c.wire = c.parseString, wireText
	case project.Int, project.Decimal:
		if c.parse = c.parseExact; c.Precision > 18 {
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
		if *v = (value{null: true}); wrong.rule == "type" && slices.Contains(nullWords, string(text)) {
			return typeProblem(wrong.message + "; if it stands for no value, list it in `nulls`")
		}
	case v.null && c.fallback != nil:
		*v = *c.fallback
	case v.null && c.Required:
		return missing
	}
	return wrong
}

func (c *column) verifies() bool { return c.checks != nil || c.nullValues != nil || c.pattern != nil }

// store appends the value to the block, and returns its share of the row's hash.
// A null has none, and a number's does not depend on its scale, so that old rows
// keep their hash when a column is added or widened.
func (c *column) store() uint64 {
	v := &c.value
	if c.wire == wireText && !v.null {
		return c.storeText(v.text)
	}
	high, low := v.high, v.low
	if v.negative {
		var borrow uint64
		low, borrow = bits.Sub64(0, low, 0)
		high = -high - borrow
	}
	switch c.wire {
	case wire64:
		c.data = binary.LittleEndian.AppendUint64(c.data, low)
	case wireText:
		c.data = append(c.data, 0)
	case wire8:
		c.data = append(c.data, byte(low))
	case wire32:
		c.data = binary.LittleEndian.AppendUint32(c.data, uint32(low))
	case wire128:
		c.data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(c.data, low), high)
	case wireFloat:
		low = math.Float64bits(v.float)
		c.data = binary.LittleEndian.AppendUint64(c.data, low)
	}
	if v.null {
		c.nulls = append(c.nulls, 1)
		return 0
	}
	c.nulls = append(c.nulls, 0)
	if c.wire == wireFloat {
		return mix(low ^ c.hashKey[0])
	}
	c.total.add(v)
	high, low, scale := withoutTrailingZeros(v.high, v.low, c.Scale)
	if scale *= 2; v.negative {
		scale++
	}
	return mix(mix(mix(low^c.hashKey[0])+high) + c.hashKey[1] + uint64(scale))
}

func (c *column) storeText(text []byte) uint64 {
	c.nulls, c.data = append(c.nulls, 0), appendString(c.data, text)
	return siphash.Hash(c.hashKey[0], c.hashKey[1], text)
}

func withoutTrailingZeros(high, low uint64, scale int) (uint64, uint64, int) {
	for ; scale > 0; scale-- {
		quotient, remainder := low/10, low%10
		if high != 0 {
			quotient, remainder = bits.Div64(high%10, low, 10)
		}
		if remainder != 0 {
			break
		}
		high, low = high/10, quotient
	}
	return high, low, scale
}

// mix is the finaliser of SplitMix64: one to one, with every bit reaching every other.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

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
