package project

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Lookup takes columns from a dictionary's entry, or from a master feed's row.
type Lookup struct {
	// Name is also set for a master feed.
	Name    string `yaml:"dictionary"`
	Master  string `yaml:"feed" json:",omitempty"`
	Match   Pairs  `yaml:"match"`
	Take    Pairs  `yaml:"take"`
	Missing string `yaml:"missing"`
	// At is the column whose time picks among a dated dictionary's entries.
	At string `yaml:"at" json:",omitempty"`

	// Dictionary is what Name names.
	Dictionary *Feed `yaml:"-" json:"-"`
}

// The ways with a row that has no entry.
const (
	MissingKeep   = "keep"
	MissingReject = "reject"
	// MissingRetry rejects the row, and replays it when there are new entries.
	MissingRetry = "retry"
)

// Kind is "dictionary" or "feed".
func (l *Lookup) Kind() string {
	if l.Master != "" {
		return "feed"
	}
	return "dictionary"
}

// Noun is its Kind in the catalogue.
func (l *Lookup) Noun() message.Code { return message.Code("noun." + l.Kind()) }

func (l *Lookup) title() *message.Message {
	kind := l.Noun()
	return message.New("name.titled", "kind", message.New(kind), "name", l.Name)
}

// Needs implements Step.
func (l *Lookup) Needs() []string {
	if l.At != "" {
		return append(l.Match.Ours(), l.At)
	}
	return l.Match.Ours()
}

// Gives implements Step.
func (l *Lookup) Gives() []string { return l.Take.Ours() }

// Pair ties a feed's column to a dictionary's.
type Pair struct{ Ours, Theirs string }

// Pairs is written as {ours: theirs}, as a name that both share, or as a list of either.
type Pairs []Pair

// UnmarshalYAML reads each spelling.
func (p *Pairs) UnmarshalYAML(node *yaml.Node) error {
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			*p = append(*p, Pair{pair[0].Value, pair[1].Value})
		}
	case yaml.SequenceNode:
		for _, entry := range node.Content {
			if err := p.UnmarshalYAML(entry); err != nil {
				return err
			}
		}
	default:
		*p = append(*p, Pair{node.Value, node.Value})
	}
	return nil
}

// Ours lists the feed's side.
func (p Pairs) Ours() []string {
	names := make([]string, len(p))
	for i, pair := range p {
		names[i] = pair.Ours
	}
	return names
}

func (f *Feed) checkLookup(path string, lookup *Lookup) {
	d := f.document
	if (lookup.Name == "") == (lookup.Master == "") {
		d.fail(path, "lookup.target_unclear")
	}
	if lookup.Master != "" && !f.Dictionary {
		lookup.Missing = cmp.Or(lookup.Missing, MissingRetry)
	}
	lookup.Name = cmp.Or(lookup.Name, lookup.Master)
	oneOf(d, path+".missing", "noun.way_with_a_missing_entry", &lookup.Missing, MissingReject, MissingKeep, MissingRetry)
}

// checkMatch demands the dictionary's whole key, so that no lookup can multiply rows.
func (f *Feed) checkMatch(path string, lookup *Lookup) {
	d, key := f.document, lookup.Dictionary.Key
	title := lookup.title()
	if len(key) == 0 {
		d.fail(path, "lookup.key_missing", "target", title)
		return
	}
	if lookup.Dictionary.Gathered() && !f.Gathered() {
		d.fail(path, "lookup.gathered", "target", title)
	}
	lacking := slices.Clone(key)
	for _, pair := range lookup.Match {
		if !slices.Contains(key, pair.Theirs) {
			d.fail(path, "lookup.invalid", "target", title, "cause", UnknownName("noun.key_column", pair.Theirs, key))
			return
		}
		lacking = slices.DeleteFunc(lacking, func(name string) bool { return name == pair.Theirs })
		ours, err := f.Field(pair.Ours)
		if err != nil {
			d.add(path, err)
			continue
		}
		theirs, err := lookup.Dictionary.Field(pair.Theirs)
		if err != nil { // only a model that is not described lacks a column of its key
			continue
		}
		if ours.Type != theirs.Type && (!ours.Type.Exact() || !theirs.Type.Exact()) {
			d.fail(path, "lookup.types_differ", "column", ours.Name, "type", ours.Type, "other", theirs.Name, "target", title, "other_type", theirs.Type)
		}
		if theirs.Masked() && theirs.Mask.Kind != MaskHash {
			d.fail(path, "lookup.masked", "column", theirs.Name, "target", title)
		}
	}
	if len(lacking) > 0 {
		d.fail(path, "lookup.key_not_covered", "target", title, "columns", strings.Join(lacking, ", "))
	}
}

func (f *Feed) checkMoment(path string, lookup *Lookup) {
	switch dated := lookup.Dictionary.HasSpans(); {
	case !dated && lookup.At != "":
		f.document.fail(path+".at", "lookup.not_dated", "dictionary", lookup.Name)
	case dated && lookup.At == "" && f.RowTime() == "":
		f.document.fail(path, "lookup.at_missing", "dictionary", lookup.Name)
	case dated:
		lookup.At = cmp.Or(lookup.At, f.RowTime())
		f.demandTime(path+".at", lookup.At)
	}
}

func (f *Feed) checkSurrogate() {
	if f.Surrogate == "" {
		return
	}
	f.document.checkName("surrogate", "noun.column", f.Surrogate)
	used := slices.ContainsFunc(f.Steps, func(step Step) bool { return slices.Contains(step.Needs(), f.Surrogate) })
	if len(f.Key) == 0 || used || slices.Contains(f.Key, f.Surrogate) {
		f.document.fail("surrogate", "feed.surrogate_invalid")
	}
}
