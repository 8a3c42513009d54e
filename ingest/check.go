package ingest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// check is one of min, max and in.
type check struct {
	holds   func(*value) bool
	problem *problem
}

// compile reads the values that the feed's file gives for the column.
func (c *column) compile() error {
	if err := c.checkFormat(); err != nil {
		return err
	}
	if err := c.compileMends(); err != nil {
		return err
	}
	for _, bound := range []struct {
		key, words string
		text       *string
		wrong      int
	}{{"min", "less than the minimum, ", c.Min, -1}, {"max", "more than the maximum, ", c.Max, 1}} {
		if bound.text == nil {
			continue
		}
		limit, err := c.literal(bound.key, *bound.text)
		if err != nil {
			return err
		}
		c.checks = append(c.checks, check{
			func(v *value) bool { return v.compare(limit) != bound.wrong }, &problem{bound.key, bound.words + *bound.text},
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
	}
	if c.Default != nil && *c.Default != "" {
		var err error
		if c.fallback, err = c.literal("default", *c.Default); err != nil {
			return err
		}
		c.fallback.plain, c.fallback.repairs = false, repairDefault
	}
	c.compileNulls()
	return nil
}

func (c *column) compileIn() error {
	if c.In == nil {
		return nil
	}
	if len(c.In) == 0 {
		return errors.New("`in` lists no value")
	}
	allowed := make([]*value, len(c.In))
	for i, text := range c.In {
		var err error
		if allowed[i], err = c.literal("in", text); err != nil {
			return err
		}
	}
	slices.SortFunc(allowed, (*value).compare)
	c.checks = append(c.checks, check{func(v *value) bool {
		_, found := slices.BinarySearchFunc(allowed, v, (*value).compare)
		return found
	}, &problem{"in", "not one of " + quoteAll(c.In)}})
	return nil
}

// compileNulls lets a sentinel match by value, also one that the column's type could not hold.
func (c *column) compileNulls() {
	if c.wire == wireText {
		return
	}
	var numbers []decimal.Decimal
	for _, text := range c.Nulls {
		if number, err := decimal.NewFromString(text); err == nil && c.Type.Exact() && reasonable(number) {
			numbers = append(numbers, number)
		}
		if sentinel, err := c.literal("nulls", text); err == nil && sentinel.repairs == 0 {
			c.nullValues = append(c.nullValues, *sentinel)
		}
	}
	c.nullNumbers = numbers
}

func (c *column) literal(key, text string) (*value, error) {
	c.value = value{}
	if text == "" {
		return nil, fmt.Errorf("`%s` has an empty value", key)
	}
	if wrong := c.parse([]byte(text)); wrong != nil {
		return nil, fmt.Errorf("`%s` has %q: %s", key, text, wrong.message)
	}
	return new(c.value), nil
}

// verify applies the sentinels and the checks to a value that has its type.
func (c *column) verify(text []byte) *problem {
	v := &c.value
	for i := range c.nullValues {
		if v.repairs&repairRound == 0 && v.compare(&c.nullValues[i]) == 0 {
			*v = value{null: true}
			return nil
		}
	}
	for _, check := range c.checks {
		if !check.holds(v) {
			return check.problem
		}
	}
	if c.pattern != nil && !c.pattern.Match(text) {
		return &problem{"pattern", "does not match " + c.Pattern}
	}
	return nil
}
