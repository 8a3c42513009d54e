package project

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The kinds of chart.
const (
	BarChart  = "bar"
	LineChart = "line"
	PieChart  = "pie"
)

// Section is one table of a report: a KPI's answer, a query's, or the statement of quality.
type Section struct {
	// Name is what a template calls it. It is the title by default.
	Name     string `yaml:"name"`
	Title    string `yaml:"title"`
	KPIName  string `yaml:"kpi"`
	Question `yaml:",inline"`
	SQL      Expression `yaml:"sql"`
	Quality  []string   `yaml:"quality"`
	Chart    string     `yaml:"chart"`
	// Show goes by the answer's columns. That of a measure also holds for its bases.
	Show map[string]*Show `yaml:"show"`

	// KPI is set for a section that asks one. KPIs also has those whose views a query names.
	KPI   *KPI    `yaml:"-"`
	KPIs  []*KPI  `yaml:"-"`
	Feeds []*Feed `yaml:"-"`
}

func (s *Section) check(p *Project, r *Report, path string) {
	d := r.document
	var err error
	switch given := slices.DeleteFunc([]bool{s.KPIName != "", !s.SQL.Empty(), s.Quality != nil}, func(given bool) bool { return !given }); {
	case len(given) != 1:
		err = Usage("report.section_unclear")
	case s.KPIName != "":
		err = s.linkKPI(p, r.ForEach)
	case s.Quality != nil:
		err = s.linkQuality(p, r.ForEach)
	default:
		s.SQL.At = d.at(path + ".sql")
		err = s.linkSQL(p, r.ForEach)
	}
	if err != nil {
		d.add(path, err)
	}
	if s.Chart != "" {
		oneOf(d, path+".chart", "noun.chart", &s.Chart, BarChart, LineChart, PieChart)
	}
	s.Title = cmp.Or(s.Title, s.Name, r.Title)
	s.Name = cmp.Or(s.Name, s.Title)
}

func (s *Section) linkKPI(p *Project, forEach string) (err error) {
	if s.KPI, err = p.KPI(s.KPIName); err != nil {
		return err
	}
	s.KPIs, s.Feeds, s.Title = []*KPI{s.KPI}, p.Consulted(s.KPI), cmp.Or(s.Title, s.KPI.Label, s.KPI.Name)
	if _, err := s.KPI.Dimension(forEach); err != nil && forEach != "" {
		return Usage("report.for_each_no_dimension", "kpi", s.KPI.Name, "column", forEach)
	}
	return s.Check(s.KPI)
}

// asksOnly refuses the options of a KPI's query, but for the days and those that are kept.
func (s *Section) asksOnly(keep func(*Question)) error {
	rest := s.Question
	rest.Period, rest.From, rest.To = "", "", ""
	if keep(&rest); !rest.Empty() {
		return Usage("report.options_need_kpi")
	}
	return nil
}

func (s *Section) linkQuality(p *Project, forEach string) (err error) {
	stated := slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return f.ComesAlong() || f.lacks(forEach) })
	if s.Feeds, err = pick(s.Quality, stated, p.Feed); err != nil {
		return err
	} else if at := slices.IndexFunc(s.Feeds, func(f *Feed) bool { return f.lacks(forEach) }); at >= 0 {
		return Usage("report.for_each_no_column", "feed", s.Feeds[at].Name, "column", forEach)
	}
	s.Title = cmp.Or(s.Title, p.Localise("report.data_quality"))
	return s.asksOnly(func(q *Question) { q.By, q.Grain = nil, "" })
}

var misspelledDay = regexp.MustCompile(`\{(yesterday|date|from|to)\}|'\{(from|to):\w+\}'`)

// linkSQL goes by the query's words. ClickHouse's own parse decides later which tables it reads.
func (s *Section) linkSQL(p *Project, forEach string) error {
	if found := misspelledDay.FindString(s.SQL.Text); found != "" {
		return Usage("report.day_misspelled", "text", found)
	} else if names := strings.ToUpper(strings.Join(s.SQL.Names(), " ")); strings.Contains(names, "WITH TOTALS") {
		return Usage("report.with_totals")
	}
	s.Feeds = p.feedsIn(s.SQL)
	for _, k := range p.KPIs {
		if slices.Contains(s.SQL.Names(), k.View()) {
			s.KPIs, s.Feeds = append(s.KPIs, k), appendNew(s.Feeds, k.Feed)
		}
	}
	if forEach != "" && !slices.ContainsFunc(s.Feeds, func(f *Feed) bool { return !f.lacks(forEach) }) {
		return Usage("report.for_each_unread", "column", forEach)
	}
	return s.asksOnly(func(*Question) {})
}

func (f *Feed) lacks(column string) bool {
	return column != "" && !slices.ContainsFunc(f.Fields, func(field *Field) bool { return field.Name == column })
}

// DictionaryOf finds the dictionary whose keys a column of the section's answer holds, or gives nil.
func (s *Section) DictionaryOf(p *Project, column string) *Feed {
	if s.KPI != nil {
		if dictionary := p.DictionaryOfDimension(s.KPI, column); dictionary != nil {
			return dictionary
		}
	}
	for _, feed := range s.Feeds {
		if dictionary := p.DictionaryOf(feed, column); dictionary != nil && !feed.lacks(column) {
			return dictionary
		}
	}
	return nil
}
