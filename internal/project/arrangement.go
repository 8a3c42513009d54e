package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/base/message"
)

// Arrangement says where in a file the records are, and how they are shaped.
type Arrangement struct {
	Member      []string `yaml:"member"`
	MaxUnpacked ByteSize `yaml:"max_unpacked"`

	Header    Header `yaml:"header"`
	SkipFirst int    `yaml:"skip_first"`
	SkipLast  int    `yaml:"skip_last"`

	// Terminator says that each line also ends in the separator.
	Terminator bool `yaml:"terminator" json:",omitempty"`
	// Quote is empty when the feed leaves it unsaid.
	Quote  string `yaml:"quote" json:",omitempty"`
	Escape string `yaml:"escape" json:",omitempty"`
	Totals string `yaml:"totals" json:",omitempty"`

	Sheet  []string `yaml:"sheet"`
	Merged string   `yaml:"merged"`

	Records string `yaml:"records"`

	// Fields has one entry for each repeat, and every Start filled in.
	Fields []FixedField `yaml:"fields"`
	Widths string       `yaml:"widths"`
	Ragged bool         `yaml:"ragged"`

	// CRC lists the checksums that HJ 212 packets may have. Without it, only the standard's is right.
	CRC []hj212.CRC `yaml:"crc"`
	// DeviceKeys is a file with a device's MN and an SM4 key on each line.
	DeviceKeys string `yaml:"device_keys" json:"-"`

	Unpivot *Unpivot `yaml:"unpivot"`
	Pivot   *Pivot   `yaml:"pivot"`
}

// Values of an Arrangement's keys.
const (
	// FormatFixed is the format that has Fields.
	FormatFixed = "fixed"
	// MergedFill gives a merged cell's value to each row that it spans, and MergedFirst to the first alone.
	MergedFill, MergedFirst = "fill", "first"
	// WidthsInBytes counts the bytes of the file's encoding, and not characters.
	WidthsInBytes = "bytes"
	// QuoteNone makes quotes ordinary characters, and QuoteDouble lets RFC 4180 decide.
	QuoteNone, QuoteDouble = "none", `"`
	// EscapeBackslash is how MySQL and PostgreSQL unload.
	EscapeBackslash = "backslash"
	// TotalsNone takes rows of totals as data.
	TotalsNone = "none"
)

const maxSkippedRows = 1000

// Header is written as false for a file that has none, or as the names of such a file's fields.
type Header struct {
	Absent bool
	Names  []string
}

// UnmarshalYAML reads either spelling.
func (h *Header) UnmarshalYAML(node *yaml.Node) error {
	present := false
	if node.Decode(&present) != nil && (node.Decode(&h.Names) != nil || len(h.Names) == 0) {
		return nodeError(node, message.Error("source.header_invalid"))
	}
	h.Absent = !present
	return nil
}

// FixedField is a span of a fixed-width line. Start counts from 1.
type FixedField struct {
	Name   string `yaml:"name"`
	Start  int    `yaml:"start"`
	Width  int    `yaml:"width"`
	Repeat int    `yaml:"repeat"`
	Every  int    `yaml:"every"`
}

// Unpivot turns each of some columns of a wide row into a record of its own.
type Unpivot struct {
	// Name is the new source column that tells which column a record is from.
	Name   string `yaml:"name"`
	Values Melts  `yaml:"values"`
}

// Melt is a new source column that takes the cells of the columns which match From.
type Melt struct {
	Name string
	From []string
}

// Melts is written as {name: PATTERN} or {name: [COLUMN, …]}.
type Melts []Melt

// UnmarshalYAML keeps the order of the keys.
func (m *Melts) UnmarshalYAML(node *yaml.Node) error {
	usage := message.New("source.unpivot_values_invalid")
	if node.Kind != yaml.MappingNode {
		return nodeError(node, usage)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		melt := Melt{Name: pair[0].Value, From: []string{pair[1].Value}}
		if pair[1].Kind != yaml.ScalarNode && pair[1].Decode(&melt.From) != nil || len(melt.From) == 0 || slices.Contains(melt.From, "") {
			return nodeError(pair[1], usage)
		}
		*m = append(*m, melt)
	}
	return nil
}

// Pivot makes one record of the rows that agree in By. Each row's Value lands in the source column that its Name names.
type Pivot struct {
	By    []string `yaml:"by"`
	Name  string   `yaml:"name"`
	Value string   `yaml:"value"`
}

func (s *Source) checkArrangement(d *document) {
	for i, pattern := range s.Member {
		if !doublestar.ValidatePattern(pattern) {
			d.fail(item("source.member", i), "source.pattern_invalid", "pattern", pattern)
		}
	}
	if min(s.SkipFirst, s.SkipLast) < 0 || max(s.SkipFirst, s.SkipLast) > maxSkippedRows {
		d.fail("source", "source.skip_out_of_range", "limit", maxSkippedRows)
	}
	if s.Merged != "" {
		oneOf(d, "source.merged", "noun.way_with_merged_cells", &s.Merged, MergedFirst, MergedFill)
	}
	if s.Quote != "" && s.Quote != QuoteNone && s.Quote != QuoteDouble {
		d.fail("source.quote", "source.quote_invalid")
	}
	if s.Escape != "" && s.Escape != EscapeBackslash {
		d.fail("source.escape", "source.escape_invalid")
	}
	if s.Totals != "" && s.Totals != TotalsNone {
		d.fail("source.totals", "source.totals_invalid")
	}
	if s.Widths != "" {
		oneOf(d, "source.widths", "noun.unit_of_width", &s.Widths, "characters", WidthsInBytes)
	}
	for i := range s.CRC {
		oneOf(d, item("source.crc", i), "noun.crc", &s.CRC[i], hj212.CRCs...)
	}
	if s.Format == "" && s.Fields != nil {
		s.Format = FormatFixed
	}
	if (s.Format == FormatFixed) != (len(s.Fields) > 0) {
		d.fail("source.fields", "source.fixed_needs_fields")
	}
	s.placeFields(d)
	switch u, p := s.Unpivot, s.Pivot; {
	case u != nil && p != nil:
		d.fail("source.pivot", "source.pivot_and_unpivot")
	case u != nil && (u.Name == "" || len(u.Values) == 0):
		d.fail("source.unpivot", "source.unpivot_incomplete")
	case u != nil && s.Header.Absent && s.Header.Names == nil && s.Fields == nil:
		d.fail("source.header", "source.unpivot_needs_header")
	case p != nil && (p.Name == "" || p.Value == "" || len(p.By) == 0):
		d.fail("source.pivot", "source.pivot_incomplete")
	}
}

// placeFields puts a field that has no start after the one before, and writes out the repeats.
func (a *Arrangement) placeFields(d *document) {
	const longest = 1 << 20
	var placed []FixedField
	next := 1
	for i, field := range a.Fields {
		if field.Start == 0 {
			field.Start = next
		}
		if field.Every == 0 {
			field.Every = field.Width
		}
		times := max(field.Repeat, 1)
		switch {
		case strings.TrimSpace(field.Name) == "" || min(field.Start, field.Width, field.Every) < 1 || field.Repeat < 0:
			d.fail(item("source.fields", i), "source.field_incomplete")
			return
		case times > MaxColumns-len(placed) || max(field.Start, field.Width, field.Every) > longest || field.Start+times*field.Every > longest:
			d.fail(item("source.fields", i), "source.fields_too_many", "limit", MaxColumns)
			return
		}
		for n := range times {
			one := FixedField{Name: field.Name, Start: field.Start + n*field.Every, Width: field.Width}
			if field.Repeat > 0 {
				one.Name = fmt.Sprint(field.Name, n+1)
			}
			placed, next = append(placed, one), one.Start+one.Width
		}
	}
	a.Fields = placed
}
