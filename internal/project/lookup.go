package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
		d.fail(path, "a lookup names either a `dictionary` or a master `feed`")
	}
	if lookup.Master != "" && !f.Dictionary {
		lookup.Missing = cmp.Or(lookup.Missing, MissingRetry)
	}
	lookup.Name = cmp.Or(lookup.Name, lookup.Master)
	oneOf(d, path+".missing", "way with a missing entry", &lookup.Missing, MissingReject, MissingKeep, MissingRetry)
}

// checkMatch demands the dictionary's whole key, so that no lookup can multiply rows.
func (f *Feed) checkMatch(path string, lookup *Lookup) {
	d, key := f.document, lookup.Dictionary.Key
	title := fmt.Sprintf("%s %q", lookup.Kind(), lookup.Name)
	if len(key) == 0 {
		d.fail(path, "%s needs a `key` to be looked up by", title)
		return
	}
	if lookup.Dictionary.Gathered() && !f.Gathered() {
		d.fail(path, "%s cannot be looked up: it is gathered from branches, whose keys may be the same", title)
	}
	lacking := slices.Clone(key)
	for _, pair := range lookup.Match {
		if !slices.Contains(key, pair.Theirs) {
			d.fail(path, "%s: %s", title, Unknown("key column", pair.Theirs, key))
			return
		}
		lacking = slices.DeleteFunc(lacking, func(name string) bool { return name == pair.Theirs })
		ours, err := f.Field(pair.Ours)
		if err != nil {
			d.fail(path, "%v", err)
			continue
		}
		theirs, _ := lookup.Dictionary.Field(pair.Theirs)
		if ours.Type != theirs.Type && (!ours.Type.Exact() || !theirs.Type.Exact()) {
			d.fail(path, "%q is a %s, but %q of %s is a %s; give both one type",
				ours.Name, ours.Type, theirs.Name, title, theirs.Type)
		}
		if theirs.Masked() && theirs.Mask.Kind != MaskHash {
			d.fail(path, "%q of %s is masked, and only `mask: hash` can still be matched", theirs.Name, title)
		}
	}
	if len(lacking) > 0 {
		d.fail(path, "`match` must cover the key of %s, and lacks %s", title, strings.Join(lacking, ", "))
	}
}

func (f *Feed) checkMoment(path string, lookup *Lookup) {
	switch dated := lookup.Dictionary.dated(); {
	case !dated && lookup.At != "":
		f.document.fail(path+".at", "`at` picks among dated entries, and %q has no `valid_from` or `valid_to`", lookup.Name)
	case dated && lookup.At == "" && f.Time == "":
		f.document.fail(path, "the entries of %q are dated; say with `at: COLUMN`, or with `time`, which time of a row picks one", lookup.Name)
	case dated:
		lookup.At = cmp.Or(lookup.At, f.Time)
		f.demandTime(path+".at", lookup.At)
	}
}

func (f *Feed) checkSurrogate() {
	if f.Surrogate == "" {
		return
	}
	f.document.checkName("surrogate", "column", f.Surrogate)
	used := slices.ContainsFunc(f.Steps, func(step Step) bool { return slices.Contains(step.Needs(), f.Surrogate) })
	if len(f.Key) == 0 || used || slices.Contains(f.Key, f.Surrogate) {
		f.document.fail("surrogate", "`surrogate` numbers the values of a `key` once all else is done, so the feed needs a key, and none of its steps can use the number")
	}
}
