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
			d.fail("source", "`temporary`, `marker`, `settle`, `control`, `grows` and `after` go with `files`")
		}
		return
	}
	if s.After == AfterDelete && s.Temporary == nil && s.Marker == "" && s.Settle == 0 && !p.inBucket(s) {
		p.warn(f.At("source.after"), "an upload that only pauses would be loaded and deleted, and its rest lost; say how a complete file is told, with `marker`, `temporary` or `settle`")
	}
	if s.Temporary == nil {
		s.Temporary = []string{"*.{tmp,temp,part,partial,filepart,crdownload}"}
	}
	for i, pattern := range s.Temporary {
		if !doublestar.ValidatePattern(pattern) || strings.Contains(pattern, "/") {
			d.fail(item("source.temporary", i), "%q is not a pattern for a file's name", pattern)
		}
	}
	for key, name := range map[string]string{"marker": s.Marker, "control": s.Control} {
		if rest := strings.NewReplacer("{name}", "", "{stem}", "").Replace(name); strings.ContainsAny(rest, "/{}*") || name != "" && rest == "" {
			d.fail("source."+key, "write `%s` as the name of a file beside the data file, such as \"{name}.ok\" or \"{stem}.ctl\"", key)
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
	if s.Control != "" && !strings.Contains(s.Control, "{") && !s.namesOneFile() {
		d.fail("source.control", "a control file speaks for one data file, so its name needs {name} or {stem}")
	}
	if s.ControlPattern == "" {
		return
	}
	const at = "source.control_pattern"
	pattern, err := regexp.Compile(s.ControlPattern)
	switch {
	case s.Control == "":
		d.fail(at, "`control_pattern` goes with `control`")
	case err != nil:
		d.fail(at, "%v", err)
	case strings.Join(pattern.SubexpNames(), "") == "":
		d.fail(at, `name what the pattern finds, as in (?P<rows>\d+)`)
	default:
		for _, name := range pattern.SubexpNames() {
			if name != "" && !slices.Contains(f.Controlled(), name) {
				d.fail(at, "%s", Unknown("count or sum", name, f.Controlled()))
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
	refuse := func(why string) { f.document.fail("source.grows", "a file that grows %s", why) }
	switch {
	case f.Load.Whole():
		refuse("is loaded part by part, so it needs a feed with `load: append` or `merge`")
	case s.Marker != "" || s.Settle != 0 || s.Control != "" || s.TakesAway() || s.SkipLast > 0 || f.KeepInput:
		refuse("is never known to be complete, so it has no `marker`, `settle`, `control`, `after`, `skip_last` or `keep_input`")
	case s.Pivot != nil:
		refuse("has no `pivot`, since one record's rows could fall into two batches")
	case strings.HasPrefix(encoding, "utf-16"):
		refuse("cannot be UTF-16")
	}
}

// checkAfter refuses to take a file away from whoever still needs it.
func (p *Project) checkAfter(f *Feed) {
	d, s := f.document, &f.Source
	oneOf(d, "source.after", "way with a loaded file", &s.After, AfterLeave, AfterMove, AfterDelete)
	switch {
	case (s.After == AfterMove) != (s.MoveTo != ""):
		d.fail("source", "`after: move` and `move_to`, which names the folder, go together")
	case !s.TakesAway():
	case f.Dictionary:
		d.fail("source.after", "a dictionary is read again whenever it is edited or its definition changes, so its files must stay")
	case s.Pick == PickLatest:
		d.fail("source.after", "with `pick: latest`, taking the newest file away would have the next run load an older one over it")
	case f.Load.Whole() && !s.namesOneFile():
		d.fail("source.after", "under `load: %s` the source is all files that match now, so the rows of a file that was taken away would be deleted "+
			"by the next load; leave the files, name a single one, or use `append` or `merge`", f.Load)
	case s.After == AfterDelete && !f.KeepInput && !f.Load.Whole():
		p.warn(f.At("source.after"), "a deleted file cannot be loaded again after an undo; `after: move` keeps it")
	}
	for _, pattern := range s.Files {
		if base, _ := doublestar.SplitPattern(p.place(s, pattern)); s.MoveTo != "" && strings.HasPrefix(base+"/", p.place(s, s.MoveTo)+"/") {
			d.fail("source.move_to", "`move_to` must be a folder other than those that %s lies in", pattern)
		}
	}
	for _, other := range p.Feeds {
		if other == f || !p.shareFiles(s, &other.Source) {
			continue
		}
		for _, pair := range [][2]*Feed{{f, other}, {other, f}} {
			if pair[0].Source.TakesAway() {
				d.fail("source.files", "%q reads the files that %q takes away, and would miss or lose their rows", pair[1].Name, pair[0].Name)
			}
		}
	}
}

func (s *Source) namesOneFile() bool {
	return len(s.Files) == 1 && !strings.ContainsAny(s.Files[0], "*?[{")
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
	return a.Connection == b.Connection && slices.ContainsFunc(a.Files, func(ours string) bool {
		return slices.ContainsFunc(b.Files, func(theirs string) bool {
			x, y := p.place(a, ours), p.place(b, theirs)
			return x == y || doublestar.MatchUnvalidated(x, y) || doublestar.MatchUnvalidated(y, x)
		})
	})
}
