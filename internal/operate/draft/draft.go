// Package draft writes a first feed from a file's profile.
package draft

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Feed is a profile with names for its columns, and the roles that they seem to have.
type Feed struct {
	*ingest.Profile
	// Key and Time are empty where no column fits.
	Key, Time string
	// Pattern and Day, the column for the date, are set for a dated feed.
	Pattern, Day string
	// unique are the columns that could be the key.
	unique []string
}

var (
	keyName    = regexp.MustCompile(`(^|_)(id|uuid|key|code|number)$|_no$|(\p{Han}id|号|编码|代码)$`)
	counter    = regexp.MustCompile(`^(序号|行号|row_?(id|no|number))$`)
	clockName  = regexp.MustCompile(`time$|时间$`)
	personDate = regexp.MustCompile(`birth|dob|出生|生日`)
)

// New names the profile's columns, and picks the key and the time.
func New(profile *ingest.Profile) *Feed {
	f := &Feed{Profile: profile}
	var names []string
	for i := range f.Columns {
		c := &f.Columns[i]
		c.Name = columnName(c.Label, i)
		for base, n := c.Name, 2; slices.Contains(names, c.Name); n++ {
			c.Name = fmt.Sprint(base, "_", n)
		}
		names = append(names, c.Name)
		whole := c.Empty == 0 && f.Rows > f.Malformed
		if whole && f.Time == "" && c.Type.Temporal() && !personDate.MatchString(c.Name) {
			f.Time = c.Name
		}
		if whole && c.Unique && (c.Type == coltype.String || c.Type == coltype.Int || c.Type.Temporal()) {
			f.unique = append(f.unique, c.Name)
		}
	}
	// Any column may be unique by chance, so the key is only ever the first that is named like one.
	first := slices.IndexFunc(names, func(name string) bool { return keyName.MatchString(name) && !counter.MatchString(name) })
	if first >= 0 && slices.Contains(f.unique, names[first]) && !f.Columns[first].Masked() {
		f.Key = names[first]
	}
	return f
}

func (f *Feed) column(name string) *ingest.ColumnProfile {
	if at := slices.IndexFunc(f.Columns, func(c ingest.ColumnProfile) bool { return c.Name == name }); at >= 0 {
		return &f.Columns[at]
	}
	return nil
}

// Remarks says what its owner should know of a column.
func (f *Feed) Remarks(c *ingest.ColumnProfile) (remarks []string) {
	add := func(holds bool, remark string) {
		if holds {
			remarks = append(remarks, remark)
		}
	}
	add(c.Name == f.Key, message.Text("draft.likely_key"))
	add(c.Name == f.Time, message.Text("draft.likely_time"))
	add(c.Masked(), message.Text("draft.masked"))
	add(c.Sentinels != nil, message.Text("draft.null_hint", "values", strings.Join(c.Sentinels, " or ")))
	add(c.Misfits > 0, message.Text("draft.will_reject", "rejected", c.Misfits, "total", f.Rows))
	if day := f.column(f.Time); day != nil && day.Type == coltype.Date && c.Type == coltype.String && clockName.MatchString(c.Name) {
		add(true, message.Text("draft.time_of_day_hint", "fields", project.Sequence(slices.Concat(day.From, c.From))))
	}
	add(c.Doubt != "", c.Doubt)
	return remarks
}

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	notInName = regexp.MustCompile(`[^\pL\pN]+`)
	lettered  = regexp.MustCompile(`^\pL`)
	numbering = regexp.MustCompile(`^[\pN_]+|[\pN_]+$`)
)

// plainName makes a name that needs no care in YAML, such as unit_price of "UnitPrice (€)".
func plainName(text string) string {
	text = strings.ToLower(wordStart.ReplaceAllString(norm.NFKC.String(text), "${1}_$2"))
	return strings.Trim(notInName.ReplaceAllString(text, "_"), "_")
}

// shorten keeps a name within what ClickHouse takes once it has escaped it.
func shorten(name string, bytes int) string {
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), bytes)], ""), "_")
}

func columnName(label string, index int) string {
	switch name := shorten(plainName(label), 60); {
	case name == "":
		return fmt.Sprint("column", index+1)
	case !lettered.MatchString(name):
		return "c" + name
	default:
		return name
	}
}

// FeedName is a file's name without its extensions, and without the date or number that tells it from its siblings.
func FeedName(path string) string {
	stem, _, _ := strings.Cut(revisionIn.ReplaceAllString(filepath.Base(path), ""), ".")
	if name := shorten(numbering.ReplaceAllString(plainName(stem), ""), 30); name != "" {
		return name
	}
	return "data"
}
