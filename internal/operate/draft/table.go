package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/ddl"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// FeedNames gives each table a name of its own.
func FeedNames(tables []*ddl.Table) (names []string) {
	uses := map[string]int{}
	for _, t := range tables {
		uses[strings.ToLower(t.Name)]++
	}
	for _, t := range tables {
		base := strings.ToLower(t.Name)
		if uses[base] > 1 {
			base = strings.ToLower(t.String())
		}
		name := project.FeedNameFor(base)
		for n := 2; slices.Contains(names, name); n++ {
			name = fmt.Sprint(shorten(project.FeedNameFor(base), 27), "_", n)
		}
		names = append(names, name)
	}
	return names
}

var (
	// termDate finds the dates that may stand for "no start" or "no end", which cannot be a feed's time.
	termDate   = regexp.MustCompile(`(^|_)(start|begin|from|eff|valid|end|to|due|exp|expir[ey]|mat|maturity|close)(_|$)|开始|起始|生效|结束|截止|终止|到期|失效|销户`)
	oracleType = regexp.MustCompile(`^(n?varchar2|number)\b`)
	// title is the start of a comment, without the notes and the lists of codes that follow.
	title = regexp.MustCompile(`^[\pL\pN _]*`)
)

// TableYAML is the file of a feed that loads a table's unloads. given has what is known of them, such as their encoding.
func TableYAML(t *ddl.Table, name string, given ingest.Known) []byte {
	var y lines
	y.write("", message.Text("ddl.heading", "table", t))
	if t.Comment != "" {
		y.write("description: "+project.Scalar(t.Comment), "")
	}
	source, null := unloadOf(t.Storage, given.Source)
	y.write("source:", "")
	y.write("  files: "+project.Scalar("inbox/"+name+"/*"), message.Text("ddl.files_hint"))
	y.settings(&source)
	if source.Format == "" {
		if given.HasHeader == nil || !*given.HasHeader || source.SkipFirst > 0 {
			y.write("  header: false", message.Text("ddl.header_hint"))
		}
		if source.Separator == "" {
			y.write("  # "+message.Text("ddl.separator_hint"), "")
		}
	}
	y.write("columns:", message.Text("draft.checks_hint"))
	var names, key []string
	var time string
	oracle := slices.ContainsFunc(t.Columns, func(c ddl.Column) bool { return oracleType.MatchString(c.Type) })
	for _, c := range t.Columns {
		column := declare(c, oracle, names)
		column.Nulls, names = append(column.Nulls, null...), append(names, column.Name)
		if label := column.Name + "_" + c.Comment; time == "" && column.Required && column.Type.Temporal() && !termDate.MatchString(label) && !personDate.MatchString(label) {
			time = column.Name
		}
		remark := ""
		if c.Partition {
			remark = message.Text("ddl.partition_hint")
		} else if column.Masked() {
			remark = message.Text("draft.masked")
		}
		y.write("  - "+column.Declaration(), remark)
	}
	for _, part := range t.Key {
		if at := t.Index(part); at >= 0 && !slices.Contains(key, names[at]) {
			key = append(key, names[at])
		}
	}
	y.time(time)
	// A part of a key is no key.
	if len(key) == 0 || len(key) < len(t.Key) {
		y.write("", message.Text("ddl.no_key_hint"))
		y.write("load: append", message.Text("draft.load_hint"))
	} else {
		y.write("key: "+project.Sequence(key), message.Text("ddl.key_hint"))
		y.write("load: merge", message.Text("ddl.load_hint"))
	}
	return y.bytes()
}

func declare(c ddl.Column, oracle bool, taken []string) *project.Column {
	if oracle && c.Type == "date" { // it has a time of day
		c.Type = "timestamp"
	}
	typed := database.ColumnOfScript(strings.ToLower(c.Name), c.Type, title.FindString(c.Comment))
	column := typed.Declared(func(name string) bool { return slices.Contains(taken, name) })
	if ingest.SameName(column.Name, c.Name) {
		column.From = []string{column.Name}
	}
	if digits := typed.Digits(); digits > 0 && column.Type == coltype.Decimal {
		column.Precision = min(digits, coltype.WidePrecision)
		if column.Scale == 0 && digits <= coltype.NarrowPrecision {
			column.Type, column.Precision = coltype.Int, 0
		}
	}
	column.Description, column.Optional, column.Required = c.Comment, c.Partition, c.NotNull && !c.Partition
	// Blank text and MySQL's zero date pass NOT NULL in the source, and are null here.
	switch {
	case column.Type == coltype.String && (!oracle || c.Default != nil && strings.TrimSpace(*c.Default) == ""):
		column.Required = false
	case column.Type.Temporal() && c.Default != nil && strings.HasPrefix(*c.Default, "0000-00-00"):
		column.Required, column.Nulls = false, []string{"0000-00-00", "0000-00-00 00:00:00"}
	}
	return column
}

// unloadOf gives the settings that read a table's files, and their spelling of null if it needs saying.
func unloadOf(s ddl.Storage, given project.Source) (source project.Source, null []string) {
	source = project.Source{Encoding: given.Encoding, Separator: cmp.Or(given.Separator, s.Separator)}
	source.SkipFirst, source.SkipLast = s.HeaderLines, s.FooterLines
	switch {
	case strings.Contains(s.Serde, "json"):
		source.Format = "jsonl"
	case strings.Contains(s.Serde, "csv"):
		source.Separator = cmp.Or(source.Separator, ",")
	case s.Hive:
		source.Separator, source.Quote = cmp.Or(source.Separator, "\x01"), project.QuoteNone
		// The reader knows \N by itself in escaped files, and beside Hive's own separator.
		if s.Escape == `\` {
			source.Escape = project.EscapeBackslash
		} else if source.Separator != "\x01" {
			null = []string{`\N`}
		}
	}
	if s.Null != nil && *s.Null != "" {
		null = []string{*s.Null}
	}
	return source, null
}
