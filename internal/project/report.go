package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ReportFolder holds the reports.
const ReportFolder = "reports"

const (
	maxSections = 50
	defaultKeep = Span(100 * 24 * time.Hour)
)

// Report is a workbook, a dashboard and a mail, all from one file.
type Report struct {
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	Period      string `yaml:"period"`
	// ForEach names a column, each of whose values gets a copy.
	ForEach  string         `yaml:"for_each"`
	Sections []*Section     `yaml:"sections"`
	Template string         `yaml:"template"`
	Send     []*Destination `yaml:"send"`
	// Keep is how long its copies are listed, and corrected.
	Keep Span `yaml:"keep"`

	Name string `yaml:"-"`
	// Organisations is the dictionary of the values of ForEach, if they have one.
	Organisations *Feed `yaml:"-"`

	document *document
}

// At is where the report's file has a dotted path.
func (r *Report) At(path string) Position { return r.document.at(path) }

// Report finds a report.
func (p *Project) Report(name string) (*Report, error) {
	return find("noun.report", name, p.Reports, func(r *Report) string { return r.Name })
}

// Reads lists the feeds that the sections read, once each.
func (r *Report) Reads() (feeds []*Feed) {
	for _, s := range r.Sections {
		feeds = appendNew(feeds, s.Feeds...)
	}
	return feeds
}

// KPIs lists those that the sections read, once each.
func (r *Report) KPIs() (kpis []*KPI) {
	for _, s := range r.Sections {
		kpis = appendNew(kpis, s.KPIs...)
	}
	return kpis
}

// Sources is some feeds with the inputs of the models among them, however far up, in the project's order.
func (p *Project) Sources(feeds []*Feed) []*Feed {
	feeds = slices.Clone(feeds)
	for i := 0; i < len(feeds); i++ {
		feeds = appendNew(feeds, feeds[i].Inputs()...)
	}
	return slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !slices.Contains(feeds, f) })
}

func appendNew[T *Feed | *KPI](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (p *Project) readReports() []*document {
	var documents []*document
	for name, file := range definitions(p.Dir, ReportFolder) {
		r := &Report{Name: name}
		if r.document = readDocument(p.Dir, file, r); len(r.document.faults) == 0 {
			r.check(p)
		}
		if twin, err := p.Report(name); err == nil {
			r.document.fail("", "name.taken", "name", name, "file", twin.document.file)
		}
		p.Reports, documents = append(p.Reports, r), append(documents, r.document)
	}
	return documents
}

func (r *Report) check(p *Project) {
	d := r.document
	d.checkName("", "noun.report", r.Name)
	r.Title, r.Period, r.Keep = cmp.Or(r.Title, r.Name), cmp.Or(r.Period, "yesterday"), cmp.Or(r.Keep, defaultKeep)
	if len(r.Sections) == 0 || len(r.Sections) > maxSections || slices.Contains(r.Sections, nil) {
		d.fail("sections", "report.sections_missing", "limit", maxSections)
		return
	}
	if r.Template != "" && (!filepath.IsLocal(r.Template) || !strings.EqualFold(filepath.Ext(r.Template), ".xlsx")) {
		d.fail("template", "report.template_path_invalid")
	}
	for i, s := range r.Sections {
		s.check(p, r, item("sections", i))
		if slices.ContainsFunc(r.Sections[:i], func(other *Section) bool { return other.Title == s.Title || other.Name == s.Name }) {
			d.fail(item("sections", i), "report.section_repeated", "title", s.Title)
		}
	}
	p.checkDestinations(d, "send", r.Send, r.ForEach != "")
	if r.ForEach != "" && len(d.faults) == 0 {
		r.Organisations = r.findOrganisations(p)
	}
}

func (r *Report) findOrganisations(p *Project) *Feed {
	for _, s := range r.Sections {
		if dictionary := s.DictionaryOf(p, r.ForEach); dictionary != nil {
			return dictionary
		}
	}
	if at := slices.IndexFunc(r.Send, (*Destination).ByOrganisation); at >= 0 {
		return r.Send[at].Dictionary
	}
	return nil
}
