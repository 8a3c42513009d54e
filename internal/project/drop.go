package project

import (
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"
)

// DropSource is the part of a Source that says when a file is taken, and what then becomes of it.
// None of it changes what a row becomes.
type DropSource struct {
	// Temporary has patterns for the names of files that are still being written.
	Temporary []string `yaml:"temporary" json:"-"`
	// Marker and Control name files beside a data file, with {name} or {stem} for that one's.
	Marker  string `yaml:"marker" json:"-"`
	Control string `yaml:"control" json:"-"`
	// ControlPattern has a group named ControlRows, or one named for each column that is summed.
	ControlPattern string `yaml:"control_pattern" json:"-"`
	Settle         Span   `yaml:"settle" json:"-"`
	Grows          bool   `yaml:"grows" json:"-"`
	After          string `yaml:"after" json:"-"`
	MoveTo         string `yaml:"move_to" json:"-"`
}

// What becomes of a file once it is published.
const (
	AfterLeave  = "leave"
	AfterMove   = "move"
	AfterDelete = "delete"
)

// ControlRows is a control file's name for the row count.
const ControlRows = "rows"

// Remote tells whether the source is files on a server.
func (s *Source) Remote() bool { return len(s.Files) > 0 && s.Connection != "" }

// TakesAway tells whether a published file leaves its place.
func (s *DropSource) TakesAway() bool { return s.After == AfterMove || s.After == AfterDelete }

// Controlled lists the figures that a control file may state.
func (f *Feed) Controlled() []string {
	names := []string{ControlRows}
	for _, column := range f.Columns {
		if column.Type.Exact() {
			names = append(names, column.Name)
		}
	}
	return names
}

func (p *Project) checkDrop(f *Feed) {
	d, s := f.document, &f.Source
	if len(s.Files) == 0 {
		if !reflect.ValueOf(s.DropSource).IsZero() {
			d.fail("source", "drop.needs_files")
		}
		return
	}
	if s.After == AfterDelete && s.Temporary == nil && s.Marker == "" && s.Settle == 0 && !p.inBucket(s) {
		p.warn(f.At("source.after"), "drop.delete_without_marker")
	}
	if s.Temporary == nil {
		s.Temporary = []string{"*.{tmp,temp,part,partial,filepart,crdownload}"}
	}
	for i, pattern := range s.Temporary {
		if !doublestar.ValidatePattern(pattern) || strings.Contains(pattern, "/") {
			d.fail(item("source.temporary", i), "drop.pattern_invalid", "pattern", pattern)
		}
	}
	for key, name := range map[string]string{"marker": s.Marker, "control": s.Control} {
		rest := pathPlaceholder.ReplaceAllStringFunc(name, func(part string) string {
			if part == "{name}" || part == "{stem}" || f.FromPath(part) {
				return ""
			}
			return part
		})
		if strings.ContainsAny(rest, "/{}*") || name != "" && rest == "" {
			d.fail("source."+key, "drop.companion_invalid", "key", key)
		}
	}
	f.checkControl()
	f.checkGrowth()
	p.checkAfter(f)
}

// inBucket tells whether the files are objects, which are never visible in part.
func (p *Project) inBucket(s *Source) bool {
	address, err := p.Address(s.Connection)
	return err == nil && address.Scheme == "s3"
}

func (f *Feed) checkControl() {
	d, s := f.document, &f.Source
	own := strings.Contains(s.Control, "{name}") || strings.Contains(s.Control, "{stem}") || s.aloneInFolder() || strings.Contains(s.Control, "{") && s.NamesOneFile() &&
		!slices.ContainsFunc(parsePattern(path.Base(s.Files[0])).names(), func(name string) bool { return isCapture(name) && !strings.Contains(s.Control, name) })
	if s.Control != "" && !own {
		d.fail("source.control", "drop.control_needs_name")
	}
	if s.ControlPattern == "" {
		return
	}
	const at = "source.control_pattern"
	pattern, err := regexp.Compile(s.ControlPattern)
	switch {
	case s.Control == "":
		d.fail(at, "drop.pattern_needs_control")
	case err != nil:
		d.fail(at, "expression.regexp_invalid", "cause", err)
	case strings.Join(pattern.SubexpNames(), "") == "":
		d.fail(at, "drop.pattern_unnamed")
	default:
		for _, name := range pattern.SubexpNames() {
			if name != "" && !slices.Contains(f.Controlled(), name) {
				d.add(at, UnknownName("noun.count_or_sum", name, f.Controlled()))
			}
		}
	}
}

func (f *Feed) checkGrowth() {
	s := &f.Source
	if !s.Grows {
		return
	}
	declared, _ := htmlindex.Get(s.Encoding)
	encoding, _ := htmlindex.Name(declared)
	switch {
	case f.Load.Whole():
		f.document.fail("source.grows", "drop.growing_loaded_whole")
	case s.Marker != "" || s.Settle != 0 || s.Control != "" || s.TakesAway() || s.SkipLast > 0 || f.KeepInput:
		f.document.fail("source.grows", "drop.growing_never_complete")
	case s.Pivot != nil:
		f.document.fail("source.grows", "drop.growing_pivot")
	case strings.HasPrefix(encoding, "utf-16"):
		f.document.fail("source.grows", "drop.growing_utf16")
	}
}

// checkAfter refuses to take a file away from whoever still needs it.
func (p *Project) checkAfter(f *Feed) {
	d, s := f.document, &f.Source
	oneOf(d, "source.after", "noun.way_with_a_loaded_file", &s.After, AfterLeave, AfterMove, AfterDelete)
	switch {
	case (s.After == AfterMove) != (s.MoveTo != ""):
		d.fail("source", "drop.move_needs_folder")
	case !s.TakesAway():
	case f.Dictionary:
		d.fail("source.after", "drop.dictionary_files_stay")
	case s.Pick == PickLatest:
		d.fail("source.after", "drop.latest_taken_away")
	case f.Snapshots() && !s.NamesOneFile(), f.Load.Whole() && !f.dated && len(f.Source.placeholders) > 0:
		d.fail("source.after", "drop.whole_source_taken_away", "load", f.Load)
	case s.After == AfterDelete && !f.KeepInput && !f.Load.Whole():
		p.warn(f.At("source.after"), "drop.delete_prevents_undo")
	}
	for i, pattern := range s.Globs() {
		if base, _ := doublestar.SplitPattern(p.place(s, pattern)); s.MoveTo != "" && strings.HasPrefix(base+"/", p.place(s, s.MoveTo)+"/") {
			d.fail("source.move_to", "drop.move_to_source", "pattern", s.Files[i])
		}
	}
	for _, other := range p.Feeds {
		if other == f || !s.TakesAway() && !other.Source.TakesAway() || !p.shareFiles(s, &other.Source) {
			continue
		}
		for _, pair := range [][2]*Feed{{f, other}, {other, f}} {
			if pair[0].Source.TakesAway() {
				d.fail("source.files", "drop.files_shared", "reader", pair[1].Name, "taker", pair[0].Name)
			}
		}
	}
}

// place spells a source's path so that it can be compared with another's.
func (p *Project) place(s *Source, name string) string {
	if s.Remote() {
		return path.Join("/", name)
	}
	return filepath.Clean(p.Path(name))
}

// shareFiles tells whether a pattern of one source covers a pattern of the other.
func (p *Project) shareFiles(a, b *Source) bool {
	return a.Connection == b.Connection && slices.ContainsFunc(a.Globs(), func(ours string) bool {
		return slices.ContainsFunc(b.Globs(), func(theirs string) bool {
			x, y := p.place(a, ours), p.place(b, theirs)
			return x == y || doublestar.MatchUnvalidated(x, y) || doublestar.MatchUnvalidated(y, x)
		})
	})
}
