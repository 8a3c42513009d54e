// Package project reads and checks a project's files.
package project

import (
	"cmp"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // an appliance may have no zone files

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/base/message"
)

// File marks the root of a project.
const File = "decant.yaml"

// Project is decant.yaml with every definition beside it, checked against one another.
type Project struct {
	Name         string                `yaml:"name"`
	Timezone     string                `yaml:"timezone"`
	LanguageName string                `yaml:"language"`
	Branch       string                `yaml:"branch"`
	HeadOffice   *HeadOffice           `yaml:"head_office"`
	Branches     Branches              `yaml:"branches"`
	Connections  map[string]Connection `yaml:"connections"`
	Retention    Retention             `yaml:"retention"`
	Notify       []Channel             `yaml:"notify"`
	API          API                   `yaml:"api"`
	Login        Login                 `yaml:"login"`
	Approval     []Approval            `yaml:"approval"`
	// CalendarName is that of the dictionary of working days, which is Calendar.
	CalendarName string `yaml:"calendar"`
	Calendar     *Feed  `yaml:"-"`
	// MaxAnswerRows bounds a KPI's answer, which is made in memory.
	MaxAnswerRows uint32 `yaml:"max_answer_rows"`

	Dir  string         `yaml:"-"`
	Zone *time.Location `yaml:"-"`
	// ZoneAssumed is set if decant.yaml names no zone.
	ZoneAssumed bool `yaml:"-"`
	// Feeds has the dictionaries and models too, each after those that it looks up or reads.
	Feeds    []*Feed   `yaml:"-"`
	KPIs     []*KPI    `yaml:"-"`
	Reports  []*Report `yaml:"-"`
	Jobs     []*Job    `yaml:"-"`
	Warnings []string  `yaml:"-"`

	describer Describer
	pulled    string
	documents []*document
}

// Load reads the project in dir without its stores, so one that has models is Partial.
func Load(dir string) (*Project, error) { return LoadWith(dir, nil) }

// LoadWith reads the project in dir. Its error joins an *Error for each fault found.
func LoadWith(dir string, describer Describer) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, File)); err != nil {
		return nil, Usage("project.not_found", "dir", dir, "file", File)
	}
	release, err := fileset.Hold(dir)
	if err != nil {
		return nil, err
	}
	defer release()
	p := &Project{Dir: dir, describer: describer}
	p.pulled = p.pullStamp()
	settings := readDocument(dir, File, p)
	if len(settings.faults) == 0 {
		p.check(settings)
	}
	documents := []*document{settings}
	// A pass runs only on sound input, so that no fault is reported as the echo of another.
	feeds := []func() []*document{p.readValues, p.readComponents, p.readFeeds, p.readModels, p.linkFeeds, p.linkOffices(settings), p.linkCalendar(settings)}
	for i, pass := range append(feeds, p.readKPIs, p.eachFormula(p.linkFormula), p.eachFormula((*Measure).checkOperands), p.readReports, p.readJobs, p.linkJobs, p.linkLogin(settings)) {
		if i == len(feeds) && p.Partial() {
			break
		}
		documents = append(documents, pass()...)
		var faults []error
		told := map[string]bool{}
		for _, d := range documents {
			for _, fault := range d.faults { // each file that uses values tells of a fault in theirs
				if text := fault.Error(); !told[text] {
					faults, told[text] = append(faults, fault), true
				}
			}
		}
		if len(faults) > 0 {
			return nil, errors.Join(faults...)
		}
	}
	p.documents = documents
	return p, nil
}

func (p *Project) check(d *document) {
	d.checkProjectName(p.Name)
	if p.Timezone == "" {
		p.Timezone, p.ZoneAssumed = "UTC", true
	}
	var err error
	if p.Zone, err = time.LoadLocation(p.Timezone); err != nil || p.Timezone == "Local" {
		d.fail("timezone", "project.timezone_unknown", "zone", p.Timezone)
	}
	oneOf(d, "language", "noun.language", &p.LanguageName, "en", "zh")
	p.Retention = p.Retention.or(defaultRetention)
	p.checkConnections(d)
	p.checkChannels(d)
	p.checkOffices(d)
	p.API.check(d)
	p.checkLogin(d)
	p.checkApproval(d)
	p.MaxAnswerRows = cmp.Or(p.MaxAnswerRows, 100_000)
}

func (p *Project) warn(at Position, code message.Code, args ...any) {
	p.Warnings = append(p.Warnings, Fault(at, code, args...).Error())
}

// definitions yields the name and relative path of each definition in a folder of the project in dir.
func definitions(dir, folder string) iter.Seq2[string, string] {
	return filesIn(dir, folder, ".yaml", ".yml")
}

func filesIn(dir, folder string, extensions ...string) iter.Seq2[string, string] {
	return func(yield func(name, file string) bool) {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // each folder is optional
		for _, entry := range entries {
			extension := filepath.Ext(entry.Name())
			if !slices.Contains(extensions, strings.ToLower(extension)) || entry.Name()[0] == '.' {
				continue
			}
			if !yield(strings.TrimSuffix(entry.Name(), extension), folder+"/"+entry.Name()) {
				return
			}
		}
	}
}

// Feed finds a feed, a dictionary or a model.
func (p *Project) Feed(name string) (*Feed, error) {
	return find("noun.feed_or_dictionary", name, p.Feeds, func(f *Feed) string { return f.Name })
}

// feedNamed is nil for a name that is free, and spends no time on an error for it.
func (p *Project) feedNamed(name string) *Feed {
	if at := slices.IndexFunc(p.Feeds, func(f *Feed) bool { return f.Name == name }); at >= 0 {
		return p.Feeds[at]
	}
	return nil
}

// KPI finds a KPI.
func (p *Project) KPI(name string) (*KPI, error) {
	return find("noun.kpi", name, p.KPIs, func(k *KPI) string { return k.Name })
}

// find picks an item by name; its error is a UsageError that offers the nearest one.
func find[T comparable](kind message.Code, name string, items []T, nameOf func(T) string) (T, error) {
	names := make([]string, len(items))
	for i, candidate := range items {
		if names[i] = nameOf(candidate); names[i] == name {
			return candidate, nil
		}
	}
	var none T
	return none, AsUsage(UnknownName(kind, name, names))
}
