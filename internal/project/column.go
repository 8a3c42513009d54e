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
		d.fail(path+".format", "`format` is for dates and times, and %q is a %s", c.Name, c.Type)
	}
	if (c.Min != nil || c.Max != nil) && !c.Type.Numeric() && !c.Type.Temporal() {
		d.fail(path, "`min` and `max` are for numbers, dates and times, and %q is a %s", c.Name, c.Type)
	}
	if _, err := regexp.Compile(c.Pattern); err != nil {
		d.fail(path+".pattern", "%v", err)
	}
	if c.ClockChange != "" {
		oneOf(d, path+".clock_change", "way with a clock change", &c.ClockChange, coltype.ClockEarlier, coltype.ClockLater)
		if !c.Type.HasClock() {
			d.fail(path+".clock_change", "`clock_change` is for datetimes, and %q is a %s", c.Name, c.Type)
		}
	}
	if slices.Contains(c.Strip, "") {
		d.fail(path+".strip", "`strip` has an empty item")
	}
	// A stored value may be read again, as by a replay, and must then stay as it is.
	for _, old := range slices.Sorted(maps.Keys(c.Replace)) {
		if again, ok := c.Replace[c.Replace[old]]; ok && again != c.Replace[old] {
			d.fail(path+".replace", "`replace` turns %q into %q, which it also replaces; swap codes with a dictionary", old, c.Replace[old])
		}
	}
}
