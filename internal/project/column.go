package project

import (
	"maps"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// Column is a field that is read from the source, with its checks.
// Min, Max, In, Nulls and Default keep the text that the file has, so no digit is lost.
type Column struct {
	Field    `yaml:",inline"`
	Meaning  `yaml:",inline"`
	From     []string `yaml:"from"`
	Optional bool     `yaml:"optional"`
	Format   string   `yaml:"format"`
	Round    bool     `yaml:"round"`
	Trim     *bool    `yaml:"trim"`
	Nulls    []string `yaml:"nulls"`
	Default  *string  `yaml:"default"`
	Min      *string  `yaml:"min"`
	Max      *string  `yaml:"max"`
	In       []string `yaml:"in"`
	Pattern  string   `yaml:"pattern"`

	Normalize   []string          `yaml:"normalize"`
	Strip       []string          `yaml:"strip"`
	Replace     map[string]string `yaml:"replace"`
	ClockChange string            `yaml:"clock_change"`
	Century     int               `yaml:"century" json:",omitempty"`
	Currency    string            `yaml:"currency" json:",omitempty"`

	At Position `yaml:"-" json:"-"`
}

// MayBeAbsent tells whether a source that lacks the column can still be loaded.
func (c *Column) MayBeAbsent() bool { return c.Optional || c.Default != nil }

func (c *Column) check(d *document, path string) {
	c.At = d.at(path)
	c.Field.check(d, path)
	if len(c.From) == 0 {
		c.From = []string{c.Name}
	}
	if c.Format != "" && !c.Type.Temporal() {
		d.fail(path+".format", "column.format_misplaced", "column", c.Name, "type", c.Type)
	}
	if (c.Min != nil || c.Max != nil) && !c.Type.Numeric() && !c.Type.Temporal() {
		d.fail(path, "column.bounds_misplaced", "column", c.Name, "type", c.Type)
	}
	if _, err := regexp.Compile(c.Pattern); err != nil {
		d.fail(path+".pattern", "expression.regexp_invalid", "cause", err)
	}
	if c.ClockChange != "" {
		oneOf(d, path+".clock_change", "noun.way_with_a_clock_change", &c.ClockChange, coltype.ClockEarlier, coltype.ClockLater)
		if !c.Type.HasClock() {
			d.fail(path+".clock_change", "column.clock_change_misplaced", "column", c.Name, "type", c.Type)
		}
	}
	if c.Century != 0 && (!c.Type.Temporal() || c.Century != 1900 && c.Century != 2000) {
		d.fail(path+".century", "column.century_invalid")
	}
	if c.Currency != "" {
		code, known := coltype.CurrencyCode(c.Currency)
		if !known || !c.Type.Numeric() {
			d.fail(path+".currency", "column.currency_invalid")
		}
		c.Currency = code
	}
	if slices.Contains(c.Strip, "") {
		d.fail(path+".strip", "column.strip_empty")
	}
	// A stored value may be read again, as by a replay, and must then stay as it is.
	for _, old := range slices.Sorted(maps.Keys(c.Replace)) {
		if again, ok := c.Replace[c.Replace[old]]; ok && again != c.Replace[old] {
			d.fail(path+".replace", "column.replace_chained", "from", old, "to", c.Replace[old])
		}
	}
}
