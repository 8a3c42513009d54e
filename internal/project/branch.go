package project

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// BranchColumn tells head office's rows apart by where they came from.
const BranchColumn = "branch"

// PulledFile is a branch's record of the definitions that it has from head office. It changes in one step with them.
const PulledFile = "standards/.installed.json"

func (p *Project) pullStamp() string {
	info, err := os.Stat(p.Path(PulledFile))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// PulledSince tells whether a pull may have changed the project's files since they were read.
func (p *Project) PulledSince() bool { return p.pulled != p.pullStamp() }

// HeadOffice says where a branch ships to.
type HeadOffice struct {
	// Connection is empty where bundles travel on a disk.
	Connection string `yaml:"connection"`
	// Token may hold ${VARIABLE}s.
	Token string   `yaml:"token"`
	Feeds []string `yaml:"feeds"`
	Every Span     `yaml:"every"`
}

// Branches says whom a head office gathers from.
type Branches struct {
	Names []string `yaml:"names"`
	// Connection is an SFTP or S3 server on which branches leave their bundles.
	Connection string `yaml:"connection"`
	// Dictionaries and Components are the standards that branches pull.
	Dictionaries []string `yaml:"dictionaries"`
	Components   []string `yaml:"components"`
}

// BranchWait is a step that waits until every branch has called a day complete.
type BranchWait struct {
	Day   string `yaml:"day"`
	Until string `yaml:"until"`
}

// The days that a step can name, as seen from its slot.
const (
	Today     = "today"
	Yesterday = "yesterday"
)

const defaultShipping = Span(time.Minute)

func (p *Project) checkOffices(d *document) {
	connection := func(path, name string) {
		if _, known := p.Connections[name]; name != "" && !known {
			d.add(path, UnknownName("noun.connection", name, p.ConnectionNames()))
		}
	}
	connection("branches.connection", p.Branches.Connection)
	for i, name := range p.Branches.Names {
		d.checkStoreName(item("branches.names", i), "noun.branch", name)
		if slices.Contains(p.Branches.Names[:i], name) || name == everything {
			d.fail(item("branches.names", i), "branch.name_taken", "name", name)
		}
	}
	h := p.HeadOffice
	if h == nil {
		return
	}
	connection("head_office.connection", h.Connection)
	h.Every = cmp.Or(h.Every, defaultShipping)
	if p.Branch == "" {
		d.fail("head_office", "branch.name_missing")
	} else {
		d.checkStoreName("branch", "noun.branch", p.Branch)
	}
	if h.Token == "" {
		d.fail("head_office", "branch.token_missing", "branch", p.Branch)
	} else if !variable.MatchString(h.Token) {
		p.warn(d.at("head_office.token"), "branch.token_in_file")
	}
}

// linkOffices checks what decant.yaml says of feeds and dictionaries.
func (p *Project) linkOffices(d *document) func() []*document {
	each := func(path string, names []string, dictionary bool) {
		for i, name := range names {
			if feed, err := p.Feed(name); err != nil {
				d.add(item(path, i), err)
			} else if feed.Dictionary != dictionary || feed.Gathered() || feed.Model != nil {
				d.fail(item(path, i), "branch.wrong_direction", "name", name)
			}
		}
	}
	return func() []*document {
		each("branches.dictionaries", p.Branches.Dictionaries, true)
		if p.HeadOffice != nil {
			each("head_office.feeds", p.HeadOffice.Feeds, false)
		}
		return nil
	}
}

// Gathered tells whether the feed's rows come from branches.
func (f *Feed) Gathered() bool { return len(f.Source.Branches) > 0 }

// gather gives a feed of head office its branch column. Its key was checked at each branch, and holds only within one.
func (p *Project) gather(f *Feed) {
	d := f.document
	if _, err := f.Field(BranchColumn); err == nil || f.Dictionary {
		d.fail("source.branches", "branch.cannot_gather", "column", BranchColumn)
	}
	if len(p.Branches.Names) == 0 {
		d.fail("source.branches", "branch.none_listed", "file", File)
	} else if slices.Equal(f.Source.Branches, []string{everything}) {
		f.Source.Branches = p.Branches.Names
	}
	for _, name := range f.Source.Branches {
		if len(p.Branches.Names) > 0 && !slices.Contains(p.Branches.Names, name) {
			d.add("source.branches", UnknownName("noun.branch", name, p.Branches.Names))
		}
	}
	f.Fields = append(f.Fields, &Field{Name: BranchColumn, Type: coltype.String, Required: true})
}

// Ships tells whether the feed goes to head office.
func (p *Project) Ships(f *Feed) bool {
	h := p.HeadOffice
	return h != nil && f.Model == nil && !f.Dictionary && !f.Gathered() && (h.Feeds == nil || slices.Contains(h.Feeds, f.Name))
}

// BranchToken is the token that head office has given this branch.
func (p *Project) BranchToken() (token string, err error) {
	if p.HeadOffice == nil {
		return "", Usage("branch.not_a_branch", "file", File)
	}
	token = fillVariables("head_office", p.HeadOffice.Token, &err)
	if err == nil && token == "" {
		err = Usage("branch.token_empty")
	}
	return token, err
}

func (s *JobStep) resolveOffices(p *Project) (err error) {
	day := s.Ship
	if s.Kind == WaitBranchesStep {
		day = s.WaitBranches.Day
		if len(p.Branches.Names) == 0 {
			return Usage("branch.step_needs_branches", "file", File)
		}
		if s.Clock, err = time.Parse(timeOfDay, s.WaitBranches.Until); err != nil {
			return Usage("branch.deadline_invalid")
		}
		s.Feeds = slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !f.Gathered() })
	} else if p.HeadOffice == nil {
		return Usage("branch.step_needs_head_office", "file", File)
	} else if s.Kind == PullStep {
		return nil
	} else {
		s.Feeds = slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !p.Ships(f) })
	}
	if day != Today && day != Yesterday {
		return Usage("branch.day_missing")
	}
	return nil
}
