package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// check is one of min, max and in.
type check struct {
	holds   func(*coltype.Value) bool
	problem *coltype.Problem
}

// compile reads the values that the feed's file gives for the column.
func (c *column) compile() error {
	if err := c.parser.CheckFormat(); err != nil {
		return err
	}
	if err := c.compileCleanups(); err != nil {
		return err
	}
	for _, bound := range []struct {
		key   string
		text  *string
		wrong int
	}{{"min", c.Min, -1}, {"max", c.Max, 1}} {
		if bound.text == nil {
			continue
		}
		limit, err := c.literal(bound.key, *bound.text)
		if err != nil {
			return err
		}
		why := message.New("cell.below_minimum", "min", *bound.text)
		if bound.wrong > 0 {
			why = message.New("cell.above_maximum", "max", *bound.text)
		}
		c.checks = append(c.checks, check{
			func(v *coltype.Value) bool { return v.Compare(limit) != bound.wrong }, &coltype.Problem{Rule: bound.key, Message: why},
		})
	}
	if err := c.compileIn(); err != nil {
		return err
	}
	if c.Pattern != "" {
		whole := c.Pattern
		if !strings.HasPrefix(whole, "^") && !strings.HasSuffix(whole, "$") {
			whole = "^(?:" + whole + ")$"
		}
		var err error
		if c.pattern, err = regexp.Compile(whole); err != nil {
			return err
		}
		c.valueGroup = max(0, c.pattern.SubexpIndex("value"))
	}
	if c.Default != nil && *c.Default != "" {
		var err error
		if c.fallback, err = c.literal("default", *c.Default); err != nil {
			return err
		}
		c.fallback.Plain, c.fallback.Repairs = false, coltype.RepairDefault
	}
	c.compileNulls()
	return nil
}

func (c *column) compileIn() error {
	if c.In == nil {
		return nil
	}
	if len(c.In) == 0 {
		return message.Error("column.in_empty")
	}
	allowed := make([]*coltype.Value, len(c.In))
	for i, text := range c.In {
		var err error
		if allowed[i], err = c.literal("in", text); err != nil {
			return err
		}
	}
	slices.SortFunc(allowed, (*coltype.Value).Compare)
	c.checks = append(c.checks, check{func(v *coltype.Value) bool {
		_, found := slices.BinarySearchFunc(allowed, v, (*coltype.Value).Compare)
		return found
	}, &coltype.Problem{Rule: "in", Message: message.New("cell.not_listed", "values", quoteAll(c.In))}})
	return nil
}

// compileNulls lets a sentinel match by value, also one that the column's type could not hold.
func (c *column) compileNulls() {
	if c.layout == coltype.LayoutText {
		return
	}
	var numbers []decimal.Decimal
	for _, text := range c.Nulls {
		if number, err := decimal.NewFromString(text); err == nil && c.Type.Exact() && coltype.Reasonable(number) {
			numbers = append(numbers, number)
		}
		if sentinel, err := c.literal("nulls", text); err == nil && sentinel.Repairs&^coltype.RepairOpenEnd == 0 {
			c.nullValues = append(c.nullValues, *sentinel)
		}
	}
	c.parser.NullNumbers = numbers
}

func (c *column) literal(key, text string) (*coltype.Value, error) {
	c.parser.Value = coltype.Value{}
	if text == "" {
		return nil, message.Error("column.value_empty", "key", key)
	}
	if wrong := c.parse(&c.parser, []byte(text)); wrong != nil {
		return nil, message.Error("column.value_invalid", "key", key, "text", text, "cause", wrong.Message)
	}
	return new(c.parser.Value), nil
}

// verify applies the sentinels and the checks to a value that has its type.
func (c *column) verify(text []byte) *coltype.Problem {
	v := &c.parser.Value
	for i := range c.nullValues {
		if v.Repairs&coltype.RepairRound == 0 && v.Compare(&c.nullValues[i]) == 0 && v.Open == c.nullValues[i].Open {
			*v = coltype.Value{Null: true}
			return nil
		}
	}
	for _, check := range c.checks {
		if !check.holds(v) {
			return check.problem
		}
	}
	if c.pattern != nil && c.valueGroup == 0 && !c.pattern.Match(text) {
		return c.unmatched()
	}
	return nil
}

// extract gives the part of a cell that the pattern names as its value.
func (c *column) extract(text []byte) ([]byte, *coltype.Problem) {
	groups := c.pattern.FindSubmatchIndex(text)
	if groups == nil {
		return text, c.unmatched()
	}
	start, end := max(0, groups[2*c.valueGroup]), max(0, groups[2*c.valueGroup+1])
	if c.Type.Numeric() && c.cutsNumber(text[:start], text[end:]) {
		return text, &coltype.Problem{Rule: "pattern", Message: message.New("cell.pattern_cuts_number")}
	}
	value := trim(text[start:end])
	if len(value) != len(text) {
		c.parser.Value.Repairs |= coltype.RepairExtract
	}
	return value, nil
}

var (
	numberGoesOn = regexp.MustCompile(`^(?:([.,])\d| ?([万亿萬億]))`)
	numberBegun  = regexp.MustCompile(`^(-)$|\d([.,])$`)
)

// cutsNumber tells whether a sign, a mark or a magnitude of the value lies outside the group, though the pattern never mentions it.
func (c *column) cutsNumber(before, after []byte) bool {
	for _, found := range [][][]byte{numberBegun.FindSubmatch(before), numberGoesOn.FindSubmatch(after)} {
		if found == nil {
			continue
		}
		sign := string(found[1]) + string(found[2])
		if !strings.Contains(c.Pattern, strings.Replace(sign, ".", `\.`, 1)) {
			return true
		}
	}
	return false
}

func (c *column) unmatched() *coltype.Problem {
	return &coltype.Problem{Rule: "pattern", Message: message.New("cell.pattern_unmatched", "pattern", c.Pattern)}
}
