package project

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// PolledSource is the part of a Source that is fetched by HTTP, page by page.
type PolledSource struct {
	// Index is of Elasticsearch or OpenSearch: a name, an alias or a pattern, or several with commas.
	Index    string `yaml:"index" json:",omitempty"`
	PageSize int    `yaml:"page_size" json:"-"`
	// API is a path below the connection's URL, with parameters whose values may have placeholders.
	API string `yaml:"api" json:",omitempty"`
	// Next is where a page has the link or the token of the next.
	Next string `yaml:"next" json:"-"`
	// Timeout is how long the server may take to answer. It is for a Kafka topic too.
	Timeout Span `yaml:"timeout" json:"-"`
}

// The placeholders of an API's parameters.
const (
	CursorPlace, NextPlace             = "{cursor}", "{next}"
	PagePlace, Page0Place, OffsetPlace = "{page}", "{page0}", "{offset}"
)

const maxPageSize = 10_000

var apiPlaceholder = regexp.MustCompile(`\{\w+\}`)

// polled tells whether the source is an index or an API.
func (s *PolledSource) polled() bool { return s.Index != "" || s.API != "" }

// Counted tells whether an API's pages are asked for by number.
func (s *PolledSource) Counted() bool {
	return strings.Contains(s.API, PagePlace) || strings.Contains(s.API, Page0Place) || strings.Contains(s.API, OffsetPlace)
}

// CursorField is the source's name for the cursor, which may be given by its column's.
func (f *Feed) CursorField() string {
	for _, column := range f.Columns {
		if column.Name == f.Source.Increment.Cursor && len(column.From) == 1 {
			return column.From[0]
		}
	}
	return f.Source.Increment.Cursor
}

func (f *Feed) checkPolled() {
	d, s := f.document, &f.Source
	switch {
	case s.Index == "" && s.PageSize != 0:
		d.fail("source.page_size", "source.page_size_needs_index")
	case s.API == "" && s.Next != "":
		d.fail("source.next", "source.next_needs_api")
	case s.Timeout != 0 && s.Topic == "" && !s.polled():
		d.fail("source.timeout", "source.timeout_misplaced")
	case !s.polled():
	case s.PageSize < 0 || s.PageSize > maxPageSize:
		d.fail("source.page_size", "source.page_size_out_of_range", "limit", maxPageSize)
	case s.Format != "" && s.Format != "json":
		d.fail("source.format", "source.json_only")
	case s.NewColumns != "" || s.Rate != 0 || s.ChunkRows != 0 || f.KeepInput:
		d.fail("source", "source.table_keys_misplaced")
	default:
		s.PageSize, s.CutAt = cmp.Or(s.PageSize, 1000), cmp.Or(s.CutAt, defaultCutAt)
		f.checkPolledCursor()
		if s.API != "" {
			f.checkAPI()
		}
	}
}

func (f *Feed) checkPolledCursor() {
	const path = "source.increment"
	d, s := f.document, &f.Source
	masked := func(field *Field) bool {
		return field.Masked() && slices.ContainsFunc(f.Columns, func(c *Column) bool {
			return c.Name == field.Name && slices.ContainsFunc(c.From, func(from string) bool { return strings.EqualFold(from, f.CursorField()) })
		})
	}
	switch {
	case s.Increment.Kind == "":
	case s.Increment.Follows():
		d.fail(path, "source.increment_needs_table", "increment", s.Increment.Kind)
	case f.Load.Whole():
		d.fail(path, "source.cursor_misses_deleted_records")
	case slices.ContainsFunc(f.Fields, masked):
		d.fail(path, "source.cursor_masked")
	default:
		s.Every = cmp.Or(s.Every, Span(time.Minute))
	}
}

func (f *Feed) checkAPI() {
	const path = "source.api"
	d, s := f.document, &f.Source
	known := []string{CursorPlace, NextPlace, PagePlace, Page0Place, OffsetPlace}
	for _, place := range apiPlaceholder.FindAllString(s.API, -1) {
		if !slices.Contains(known, place) {
			d.add(path, UnknownName("noun.placeholder", place, known))
		}
	}
	address, err := url.Parse(s.API)
	if err == nil {
		_, err = url.ParseQuery(address.RawQuery)
	}
	switch {
	case err != nil || address.Scheme+address.Host+address.Fragment != "" || strings.Contains(address.Path, "{"):
		d.fail(path, "source.api_invalid")
	case s.Where != "":
		d.fail("source.where", "source.api_with_where")
	case strings.Contains(s.API, CursorPlace) != (s.Increment.Kind != ""):
		d.fail(path, "source.cursor_needs_parameter")
	case strings.Contains(s.API, NextPlace) && s.Next == "":
		d.fail(path, "source.next_missing")
	case s.Counted() && s.Next != "":
		d.fail(path, "source.two_kinds_of_paging")
	}
}
