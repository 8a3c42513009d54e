package method

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// The keys that decide which rows and values a feed has. The others say where its source is, when it is read, or how it is shown and kept.
var (
	sourceKeys = strings.Fields("query where pick member sheet records fields skip_first skip_last totals merged decimal pivot unpivot")
	feedKeys   = strings.Fields("rows from key time load version changes deleted valid_from valid_to parent")
	// shownKeys are those of a column or a measure that only people read.
	shownKeys = strings.Fields("label description show hidden")
	defaults  = map[string]string{"load": "append", "pick": "all", "changes": "false", "required": "false", "optional": "false", "round": "false", "missing": "reject"}
)

// said leaves out the keys that are not wanted, and those that say what holds anyway.
func (m mapping) said(wanted func(key string) bool) mapping {
	kept := maps.Clone(m)
	for key := range m {
		if usual, has := defaults[key]; !wanted(key) || has && m.text(key) == usual || key == "from" && m.text(key) != "" && m.text(key) == m.text("name") {
			delete(kept, key)
		}
	}
	return kept
}

func among(keys []string) func(string) bool {
	return func(key string) bool { return slices.Contains(keys, key) }
}

func computes(key string) bool { return !slices.Contains(shownKeys, key) }

func (d digests) ofItems(m mapping, key string) (parts []string) {
	for _, item := range itemsOf(m[key]) {
		parts = append(parts, d.ofMapping(mappingOf(item).said(computes), key))
	}
	return parts
}

// OfFeed is the digest of all that makes a feed's rows, with the dictionaries and feeds that it looks up.
// It has two parts: how the source is read and in which zone, and the steps that reprocessing takes a stored row through again.
func OfFeed(feed *project.Feed) string { return feeds{}.of(feed) }

const partsSeparator = "."

// Reprocessed is the digest of a row that was read under one digest, and found unchanged by reprocessing under another.
func Reprocessed(loaded, again string) string {
	reading, _, _ := strings.Cut(loaded, partsSeparator)
	_, steps, _ := strings.Cut(again, partsSeparator)
	return reading + partsSeparator + steps
}

// feeds remembers digests.
type feeds map[*project.Feed]string

func (known feeds) of(feed *project.Feed) string {
	if known[feed] != "" {
		return known[feed]
	}
	file, d := mappingOf(feed.Written()), digests{}
	reading := append(d.ofItems(file, "columns"), d.ofMapping(file.said(among(feedKeys)), ""), d.ofMapping(mappingOf(file["source"]).said(among(sourceKeys)), "source"))
	steps := slices.Concat(d.ofItems(file, "lookups"), d.ofItems(file, "derive"), rulesOf(feed, file), []string{"filter " + OfSQL(file.text("filter"))})
	if feed.Model != nil {
		reading, steps = []string{OfSQL(feed.Model.Written), feed.Time}, nil
	}
	for _, other := range slices.Concat(feed.Needs(), feed.Inputs()) {
		steps = append(steps, known.of(other))
	}
	slices.Sort(steps)
	known[feed] = sum(append(reading, OfZone(feed.Zone))...) + partsSeparator + sum(steps...)
	return known[feed]
}

// rulesOf also has the rules that a KPI's component has added to the feed.
func rulesOf(feed *project.Feed, file mapping) (parts []string) {
	checks := map[string]string{}
	for _, rule := range feed.Rules {
		checks[rule.Name] = rule.Check.Text
	}
	for _, item := range itemsOf(file["rules"]) {
		if rule := mappingOf(item); checks[rule.text("name")] != "" {
			checks[rule.text("name")] = rule.text("check")
		}
	}
	for _, check := range checks {
		parts = append(parts, OfSQL(check))
	}
	return parts
}

// MeasureName is a measure's name among those of OfFigures. A model goes by its own.
func MeasureName(m *project.Measure) string { return m.KPI.Name + "." + m.Name }

// OfFigures gives a digest for each model and each measure of a branch. Those apply to all days alike.
// A feed that is shipped counts only by its name, since its bundles tell how each day's rows were made.
func OfFigures(p *project.Project) map[string]string {
	figures, known := map[string]string{}, feeds{}
	for _, feed := range p.Feeds {
		if p.Ships(feed) {
			known[feed] = feed.Name
		}
	}
	for _, model := range p.Models() {
		figures[model.Name] = known.of(model)
	}
	for _, k := range p.KPIs {
		for _, m := range k.Measures {
			figures[MeasureName(m)] = known.ofMeasure(p, m)
		}
	}
	return figures
}

func (known feeds) ofMeasure(p *project.Project, m *project.Measure) string {
	file, parts := mappingOf(m.KPI.Written()), []string{known.of(m.KPI.Feed)}
	parts = append(parts, OfSQL(file.text("where")))
	for _, item := range itemsOf(file["measures"]) {
		if measure := mappingOf(item); measure.text("name") == m.Name {
			parts = append(parts, digests{}.ofMapping(measure.said(computes), "measures"))
		}
	}
	for _, feed := range Consulted(p, m) {
		parts = append(parts, known.of(feed))
	}
	for _, operand := range m.Formula.Operands() {
		parts = append(parts, known.ofMeasure(p, operand))
	}
	return sum(parts...)
}

// Consulted lists the feeds that a measure's conditions read in a subquery.
func Consulted(p *project.Project, m *project.Measure) []*project.Feed {
	alone := &project.KPI{Feed: m.KPI.Feed, Where: m.KPI.Where, Measures: []*project.Measure{m}}
	return p.Consulted(alone)[len(alone.Reads()):]
}

// EntriesOf is the file in which a branch keeps head office's entries of a dictionary.
func EntriesOf(dictionary string) string { return "standards/" + dictionary + ".json" }

// HasFixedEntries tells whether a dictionary's entries are meant to be the same at every branch: they are
// written in its file or pulled from head office, or come from a dictionary whose entries are.
func HasFixedEntries(feed *project.Feed) bool {
	return feed.Dictionary && (feed.Rows != nil || slices.Contains(feed.Source.Files, EntriesOf(feed.Name)) || feed.Base != nil && HasFixedEntries(feed.Base))
}

// FixedDictionaries names those with fixed entries that a feed looks up, also by way of other feeds and models.
func FixedDictionaries(feed *project.Feed) (names []string) {
	for _, other := range slices.Concat(feed.Needs(), feed.Inputs()) {
		if names = append(names, FixedDictionaries(other)...); HasFixedEntries(other) {
			names = append(names, other.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// OfZone is the same for zones whose clocks agree, such as Asia/Shanghai and PRC.
// It goes by fixed past years, on which all releases of the zone database agree.
func OfZone(zone *time.Location) string {
	var offsets []string
	for week := range 2 * 52 {
		offsets = append(offsets, time.Date(2023, time.January, 1+7*week, 12, 0, 0, 0, time.UTC).In(zone).Format("-0700"))
	}
	return sum(offsets...)
}
