package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
)

// Mode is how a batch changes its feed.
type Mode string

// The load modes.
const (
	Append  Mode = "append"
	Merge   Mode = "merge"
	Replace Mode = "replace"
	Sync    Mode = "sync"
	// SCD2 keeps each version of a row, with the days on which it held.
	SCD2 Mode = "scd2"
	// Overwrite is no feed's mode, but that of a batch which replaces the rows of one set of captures.
	Overwrite Mode = "overwrite"
)

// Whole tells whether each batch is the entire source, or all that its captures have.
func (m Mode) Whole() bool { return m.Swaps() || m == Sync }

// Swaps tells whether a batch takes the place of earlier rows without comparing them.
func (m Mode) Swaps() bool { return m == Replace || m == Overwrite }

// LatestWins tells whether a later row of a key takes the place of an earlier one.
func (m Mode) LatestWins() bool { return m == Merge || m == Sync || m == SCD2 }

// Resent is what becomes of a known file name with new content.
type Resent string

// The ways with a resent file.
const (
	ResentHold    Resent = "hold"
	ResentReplace Resent = "replace"
	ResentAppend  Resent = "append"
)

// MaxColumns is the most columns that a feed or a source file may have.
const MaxColumns = 2000

// Feed defines a feed, a dictionary or a model.
type Feed struct {
	Description string      `yaml:"description" json:"-"`
	Source      Source      `yaml:"source"`
	From        string      `yaml:"from" json:",omitempty"`
	Rows        []yaml.Node `yaml:"rows" json:"-"`
	Columns     []*Column   `yaml:"columns"`
	Key         []string    `yaml:"key"`
	Time        string      `yaml:"time"`
	Load        Mode        `yaml:"load"`
	Filter      Expression  `yaml:"filter"`
	Resent      Resent      `yaml:"resent"`
	Rules       []*Rule     `yaml:"rules"`
	Lookups     []*Lookup   `yaml:"lookups"`
	Derive      []*Derive   `yaml:"derive"`
	Index       []string    `yaml:"index"`
	ValidFrom   string      `yaml:"valid_from"`
	ValidTo     string      `yaml:"valid_to"`
	Parent      string      `yaml:"parent"`
	LabelColumn string      `yaml:"label_column" json:"-"`
	Surrogate   string      `yaml:"surrogate" json:",omitempty"`
	MaxRejects  *Limit      `yaml:"max_rejects"`
	MaxDeletes  *Limit      `yaml:"max_deletes"`
	KeepInput   bool        `yaml:"keep_input"`
	AllowLoss   []string    `yaml:"allow_loss"`
	Retention   Retention   `yaml:"retention" json:"-"`

	// VersionColumn decides between the rows of a key ahead of their order.
	VersionColumn string `yaml:"version" json:",omitempty"`
	// Changes says that a history's deliveries have only what changed, and Deleted marks the rows that end one.
	Changes bool       `yaml:"changes" json:",omitempty"`
	Deleted Expression `yaml:"deleted" json:",omitzero"`

	Expect *Expectation `yaml:"expect" json:"-"`

	Name       string         `yaml:"-"`
	Dictionary bool           `yaml:"-"`
	Zone       *time.Location `yaml:"-" json:"-"`
	// Model is set for a model, whose Columns are those of its query.
	Model *Model `yaml:"-" json:",omitempty"`
	// Base is the dictionary that From names.
	Base *Feed `yaml:"-" json:"-"`
	// Inline is Rows as text, one cell for each column.
	Inline []InlineRow `yaml:"-" json:"-"`
	// Fields are DW's columns: those read, then those looked up, then those derived, then the surrogate key.
	Fields []*Field `yaml:"-"`
	// Steps are the filter, rules, lookups and derivations, in the order in which they run.
	Steps []Step `yaml:"-" json:"-"`

	dated    bool
	lookedUp bool
	document *document
}

// At is where the feed's file has a dotted path such as "source.format".
func (f *Feed) At(path string) Position { return f.document.at(path) }

// Field finds one of DW's columns.
func (f *Feed) Field(name string) (*Field, error) {
	return find("noun.column", name, f.Fields, func(field *Field) string { return field.Name })
}

// Declares tells whether the column is read from the source.
func (f *Feed) Declares(name string) bool {
	return slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.Name == name })
}

// Masked tells whether any column is masked.
func (f *Feed) Masked() bool { return slices.ContainsFunc(f.Fields, (*Field).Masked) }

// Definition is the feed with its defaults filled in, as JSON. Comments and layout leave no trace in it.
func (f *Feed) Definition() []byte {
	text, err := json.Marshal(f)
	if err != nil {
		panic(fmt.Sprintf("encode feed %q: %v", f.Name, err)) // every field is plain data
	}
	return text
}

// Version identifies the definition.
func (f *Feed) Version() string {
	sum := sha256.Sum256(f.Definition())
	return hex.EncodeToString(sum[:6])
}

func (p *Project) readFeeds() []*document {
	var documents []*document
	for _, folder := range []string{"dictionaries", "feeds"} {
		for name, file := range definitions(p.Dir, folder) {
			f := &Feed{Name: name, Dictionary: folder == "dictionaries", Zone: p.Zone}
			f.document = readDocument(p.Dir, file, f)
			if len(f.document.faults) == 0 {
				f.check()
			}
			if twin := p.feedNamed(name); twin != nil {
				f.document.fail("", "name.taken", "name", name, "file", twin.document.file)
			}
			p.Feeds, documents = append(p.Feeds, f), append(documents, f.document)
		}
	}
	return documents
}

// check covers what needs no other file.
func (f *Feed) check() {
	d := f.document
	d.checkStoreName("", "noun.feed", f.Name)
	f.Source.check(d)
	if len(f.Columns) == 0 && f.From == "" || len(f.Columns) > MaxColumns {
		d.fail("columns", "feed.columns_out_of_range", "limit", MaxColumns)
		if len(f.Columns) > 0 {
			return
		}
	}
	if slices.Contains(f.Columns, nil) || slices.Contains(f.Rules, nil) ||
		slices.Contains(f.Lookups, nil) || slices.Contains(f.Derive, nil) {
		d.fail("", "yaml.empty_item")
		return
	}
	for i, column := range f.Columns {
		column.check(d, item("columns", i))
	}
	if f.Dictionary {
		f.checkDictionary()
	} else {
		f.refuseDictionaryKeys()
	}
	oneOf(d, "load", "noun.load_mode", &f.Load, Append, Merge, Replace, Sync, SCD2)
	oneOf(d, "resent", "noun.way_with_a_resent_file", &f.Resent, ResentHold, ResentReplace, ResentAppend)
	if f.Load.LatestWins() && len(f.Key) == 0 && f.From == "" {
		d.fail("load", "feed.key_missing")
	}
	if f.KeepInput && f.Load.Whole() {
		d.fail("keep_input", "feed.keep_input_misplaced")
	}
	f.MaxRejects, f.MaxDeletes = cmp.Or(f.MaxRejects, percent(10)), cmp.Or(f.MaxDeletes, percent(50))
	f.checkSteps()
}
