package project

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// TableSource is the part of a Source that names rows in a database.
type TableSource struct {
	Connection string    `yaml:"connection" json:",omitempty"`
	Table      string    `yaml:"table" json:",omitempty"`
	Query      string    `yaml:"query" json:",omitempty"`
	Where      string    `yaml:"where" json:",omitempty"`
	Increment  Increment `yaml:"increment" json:",omitzero"`
	// The rest changes how rows are fetched, and never what a row becomes.
	NewColumns string `yaml:"new_columns" json:"-"`
	// Rate is the most rows that are read in a second, or 0 for no limit.
	Rate      int `yaml:"rate" json:"-"`
	ChunkRows int `yaml:"chunk_rows" json:"-"`
}

// FromDatabase tells whether the source is a table or a query.
func (s *TableSource) FromDatabase() bool { return s.Table != "" || s.Query != "" }

// LoadNewColumns has a column that appears in the source added to the feed.
const LoadNewColumns = "load"

const defaultChunkRows = 2_500_000

// IncrementKind is a way of telling what has changed in a table.
type IncrementKind string

// The kinds of increment. Without one, each run reads all rows.
const (
	ByCursor  IncrementKind = "cursor"
	ByTrigger IncrementKind = "trigger"
	ByLog     IncrementKind = "log"
)

// Increment is written as trigger, as log, or as {cursor: COLUMN, overlap: 10m}.
type Increment struct {
	Kind   IncrementKind
	Cursor string
	// At most one overlap is set: a span for a time, or a count for a number.
	OverlapTime  time.Duration
	OverlapCount int64
	// OverlapGiven tells `overlap: 0` from none.
	OverlapGiven bool `json:"-"`
}

// The overlap of a feed that gives none.
const (
	usualOverlapTime  = 10 * time.Minute
	usualOverlapCount = 1000
)

// WithUsualOverlap is the feed's increment, with an overlap for late commits unless it has its own.
// `append` gets one only where rows are identified, since it would take a row that has changed within it for a new one.
func (f *Feed) WithUsualOverlap(isTime, identified bool) Increment {
	i := f.Source.Increment
	switch {
	case i.OverlapGiven || f.Load != Merge && !identified:
	case isTime:
		i.OverlapTime = usualOverlapTime
	default:
		i.OverlapCount = usualOverlapCount
	}
	return i
}

// Follows tells whether the increment reports every change, deletes included.
func (i Increment) Follows() bool { return i.Kind == ByTrigger || i.Kind == ByLog }

// UnmarshalYAML reads any of the spellings.
func (i *Increment) UnmarshalYAML(node *yaml.Node) error {
	spellings := message.New("source.increment_invalid")
	if node.Kind != yaml.MappingNode {
		i.Kind = IncrementKind(node.Value)
		if !i.Follows() {
			return nodeError(node, spellings)
		}
		return nil
	}
	i.Kind = ByCursor
	for pair := range slices.Chunk(node.Content, 2) {
		switch pair[0].Value {
		case "cursor":
			i.Cursor = pair[1].Value
		case "overlap":
			i.OverlapGiven = true
			if !i.readOverlap(pair[1].Value) {
				return nodeError(pair[1], message.Error("source.overlap_invalid"))
			}
		default:
			return nodeError(pair[0], UnknownName("noun.key", pair[0].Value, []string{"cursor", "overlap"}))
		}
	}
	if i.Cursor == "" {
		return nodeError(node, spellings)
	}
	return nil
}

func (i *Increment) readOverlap(text string) bool {
	if count, err := strconv.ParseInt(text, 10, 64); err == nil {
		i.OverlapCount = count
		return count >= 0
	}
	var ok bool
	i.OverlapTime, ok = parseSpan(text)
	return ok
}

func (p *Project) checkTableSource(f *Feed) {
	d, s := f.document, &f.Source.TableSource
	switch {
	case f.Source.polled():
		return
	case !s.FromDatabase() && (s.Where != "" || s.NewColumns != "" || s.Increment.Kind != ""):
		d.fail("source", "source.needs_table_or_query")
		return
	case !s.FromDatabase():
		return
	case s.Rate < 0 || s.ChunkRows < 0:
		d.fail("source", "source.negative_rows")
	}
	s.ChunkRows = cmp.Or(s.ChunkRows, defaultChunkRows)
	oneOf(d, "source.new_columns", "noun.way_with_a_new_column", &s.NewColumns, "report", LoadNewColumns)
	const path = "source.increment"
	switch kind := s.Increment.Kind; {
	case kind == "":
	case f.Dictionary:
		d.fail(path, "source.dictionary_increment")
	case kind == ByCursor && f.Load.Whole():
		d.fail(path, "source.cursor_misses_deleted_rows", "load", f.Load)
	case kind == ByCursor:
	case s.Query != "":
		d.fail(path, "source.increment_on_query", "increment", kind)
	case !f.Load.LatestWins():
		d.fail(path, "source.increment_needs_key", "increment", kind)
	case slices.ContainsFunc(f.Key, func(name string) bool { return !f.Declares(name) }):
		d.fail("key", "source.increment_key_derived", "increment", kind)
	}
}
