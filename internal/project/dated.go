package project

import (
	"cmp"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// Dated tells whether the feed's rows come in deliveries, each of one business date.
func (f *Feed) Dated() bool { return f.dated }

// Monthly tells whether a delivery is a month's, and has that month's first day as its date.
func (f *Feed) Monthly() bool {
	return slices.Contains(f.Source.placeholders, monthName) && !slices.ContainsFunc(f.Source.placeholders, func(name string) bool {
		return name != monthName && dateSpellings[name] != ""
	})
}

// DateFor is the date of the feed's delivery that covers a day.
func (f *Feed) DateFor(day string) string {
	if f.Monthly() && day != "" {
		return day[:len("2006-01-")] + "01"
	}
	return day
}

// CaptureNames lists the named parts of the feed's paths, without their braces.
func (f *Feed) CaptureNames() []string { return f.Source.captureNames() }

// HasCaptures tells whether these are values for just the names that the feed's patterns have.
func (f *Feed) HasCaptures(captures Captures) bool {
	values, names := captures.Values(), f.CaptureNames()
	return len(values) == len(names) && !slices.ContainsFunc(names, func(name string) bool { return values[name] == "" })
}

// BatchMode is how a load changes the feed.
func (f *Feed) BatchMode() Mode {
	if f.ByDate() && f.Load == Replace && len(f.CaptureNames()) > 0 {
		return Overwrite
	}
	return f.Load
}

// ByDate tells whether the business date decides between the feed's rows. A dictionary only takes its latest files.
func (f *Feed) ByDate() bool { return f.dated && !f.Dictionary }

// Ranks tells whether the rows of one key are ranked by the dates of their deliveries.
func (f *Feed) Ranks() bool { return f.ByDate() && f.Load.LatestWins() }

// Snapshots tells whether each delivery has all the rows of its captures.
func (f *Feed) Snapshots() bool { return f.Load.Whole() || f.Load == SCD2 && !f.Changes }

// FromPath tells whether a name in a column's `from` stands for a part of the path, and not for a cell.
func (f *Feed) FromPath(from string) bool {
	return dateSpellings[from] != "" && (f.dated || f.Gathered()) || slices.Contains(f.Source.placeholders, from)
}

// Captured is the value that some captures give a column, if that is read from one of them alone and has no mask.
func (f *Feed) Captured(captures Captures, column string) (value string, captured bool) {
	at := slices.IndexFunc(f.Columns, func(c *Column) bool { return c.Name == column })
	for name, value := range captures.Values() {
		if at >= 0 && !f.Columns[at].Masked() && slices.Equal(f.Columns[at].From, []string{"{" + name + "}"}) {
			return value, true
		}
	}
	return "", false
}

// IsDate tells whether the column is read from the business date alone.
func (c *Column) IsDate() bool { return len(c.From) == 1 && dateSpellings[c.From[0]] != "" }

// readPlaceholders finds what the feed's patterns, or its query, say of a delivery.
func (p *Project) readPlaceholders(f *Feed) {
	d, s := f.document, &f.Source
	if f.Source.folder = p.place(s, "."); s.FromDatabase() {
		f.Source.placeholders = slices.DeleteFunc(pathPlaceholder.FindAllString(s.Query+" "+s.Where, -1), func(name string) bool { return dateSpellings[name] == "" })
	}
	kinds := func(names []string) (kinds []string) {
		for _, name := range names {
			if dateSpellings[name] != "" {
				name = DateName
			}
			kinds = append(kinds, name)
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(kinds, func(name string) bool { return name == RevisionName }))))
	}
	var tails []pathMatcher
	for i, text := range s.Files {
		pattern := parsePattern(text)
		if i > 0 && !slices.Equal(kinds(pattern.names()), kinds(f.Source.placeholders)) {
			d.fail(item("source.files", i), "day.patterns_differ")
		}
		f.Source.placeholders = append(f.Source.placeholders, pattern.names()...)
		if len(pattern.names()) == 0 {
			continue
		}
		matchers, err := pattern.matchers(f.Source.folder)
		if err != nil {
			d.fail(item("source.files", i), "source.pattern_invalid", "pattern", text)
			continue
		}
		f.Source.matchers, tails = append(f.Source.matchers, matchers[0]), append(tails, matchers[1:]...)
	}
	slices.SortStableFunc(tails, func(a, b pathMatcher) int { return cmp.Compare(len(b.names), len(a.names)) })
	f.Source.matchers, f.Source.placeholders = append(f.Source.matchers, tails...), slices.Compact(slices.Sorted(slices.Values(f.Source.placeholders)))
	f.dated = slices.Contains(kinds(f.Source.placeholders), DateName)
}

// checkDated decides whether the feed is dated, and refuses what cannot go by dates.
func (p *Project) checkDated(f *Feed) {
	d, s := f.document, &f.Source
	if p.readPlaceholders(f); f.Gathered() {
		return
	}
	needsDate := f.Load == SCD2
	for i, column := range f.Columns {
		for _, from := range column.From {
			needsDate = needsDate || dateSpellings[from] != ""
			if isPlaceholder(from) && dateSpellings[from] == "" && len(s.Files) > 0 && !f.FromPath(from) {
				d.fail(item("columns", i)+".from", "day.placeholder_unknown", "name", from)
			}
		}
		if column.IsDate() && column.Type.Temporal() {
			column.From, column.Format = []string{DateName}, ""
		} else if column.IsDate() && column.From[0] == DateName && !column.Type.Textual() {
			d.fail(item("columns", i)+".type", "day.date_column_type", "column", column.Name)
		}
	}
	switch {
	case needsDate && !f.dated && (len(s.Files) > 0 || s.HasMessages() || f.Dictionary):
		d.fail("source", "day.date_missing")
	case slices.Contains(f.Source.placeholders, RevisionName) && !f.dated:
		d.fail("source.files", "day.revision_undated")
	}
	switch f.dated = f.dated || needsDate; {
	case len(f.Source.placeholders) > 0 && s.Grows:
		d.fail("source.grows", "day.growing")
	case !f.dated:
		if f.Resent == ResentReplace && f.Load != Append {
			d.fail("resent", "feed.resent_misplaced")
		}
	case s.Pick == PickLatest:
		d.fail("source.pick", "day.pick_latest")
	case s.Increment.Kind != "":
		d.fail("source.increment", "day.increment")
	case f.Dictionary && s.FromDatabase():
		d.fail("source", "day.dictionary_table")
	}
}

// The columns that a history gains.
const (
	ValidFrom = "valid_from"
	ValidTo   = "valid_to"
)

// checkHistory covers `load: scd2`, and gives the feed its two dates.
func (f *Feed) checkHistory() {
	d := f.document
	if f.Load != SCD2 {
		if f.Changes || !f.Deleted.Empty() {
			d.fail("load", "day.needs_history")
		}
		return
	}
	for _, name := range []string{ValidFrom, ValidTo} {
		if _, err := f.Field(name); err == nil {
			d.fail("columns", "day.history_column_taken", "column", name)
		}
		if slices.ContainsFunc(f.Steps, func(step Step) bool { return slices.Contains(step.Needs(), name) }) || slices.Contains(f.Key, name) {
			d.fail("load", "day.history_column_used", "column", name)
		}
		f.Fields = append(f.Fields, &Field{Name: name, Type: coltype.Date, Required: true})
	}
	for i, column := range f.Columns {
		if column.IsDate() && (slices.Contains(f.Key, column.Name) || !column.Type.Temporal()) {
			d.fail(item("columns", i), "day.history_date_column", "column", column.Name)
		}
	}
	f.ValidFrom, f.ValidTo, f.Time = ValidFrom, ValidTo, cmp.Or(f.Time, ValidFrom)
}

// RowFields are those that a row has by itself: all but the two dates of a history.
func (f *Feed) RowFields() []*Field {
	if f.Load != SCD2 {
		return f.Fields
	}
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field *Field) bool { return field.Name == ValidFrom || field.Name == ValidTo })
}

// RowTime is the column that dates a row as it is read, or empty. A version's dates come later.
func (f *Feed) RowTime() string {
	if f.Load == SCD2 && (f.Time == ValidFrom || f.Time == ValidTo) {
		if at := slices.IndexFunc(f.Columns, (*Column).IsDate); at >= 0 {
			return f.Columns[at].Name
		}
		return ""
	}
	return f.Time
}

func (f *Feed) checkVersion() {
	if f.VersionColumn == "" {
		return
	}
	switch field, err := f.Field(f.VersionColumn); {
	case err != nil:
		f.document.add("version", err)
	case f.Load != Merge:
		f.document.fail("version", "day.version_needs_merge")
	case !field.Type.Exact() && !field.Type.Temporal():
		f.document.fail("version", "day.version_type", "column", field.Name, "type", field.Type)
	default:
		field.Required = true
	}
}
