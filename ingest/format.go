package ingest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A format reads s.content to its end. For each table in it, it passes the header to s.open and
// the records to the sink that this returns.
type format func(s *source) error

// formats registers each format under the name that `source.format` or a file's extension gives it.
var formats = map[string]format{
	"csv":     readDelimited,
	"tsv":     readDelimited,
	"fixed":   readFixed,
	"hj212":   readHJ212,
	"json":    readJSON,
	"jsonl":   readJSONLines,
	"ndjson":  readJSONLines,
	"parquet": readParquet,
	"xlsx":    readWorkbook,
	"xml":     readXML,
}

func formatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// formatOf goes by the feed, then by the file's extension. Any other file is delimited text.
func formatOf(declared, name string) string {
	if declared != "" {
		return declared
	}
	if extension := extensionOf(name); formats[extension] != nil && extension != "fixed" {
		return extension
	}
	return "csv"
}

func extensionOf(name string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
}

// sink takes the records under one header. It keeps none of their slices.
type sink interface {
	add(*Record) error
	// flush follows the last record.
	flush() error
}

// open fails on a header that lacks a needed column or has it twice, and notes the columns that are left out.
func (s *source) open(h *header) (to sink, err error) {
	if s.survey != nil {
		return nil, s.survey.take(h)
	}
	if err := h.check(); err != nil {
		return nil, err
	}
	switch {
	case s.divert != nil:
		to, err = s.divert(h)
	case s.settings.Unpivot != nil:
		to, err = s.unpivot(h)
	case s.settings.Pivot != nil:
		to, err = s.pivot(h)
	default:
		to, err = s.layOut(h)
	}
	if unused := h.unused(); err == nil && len(unused) > 0 {
		s.noteLeftOut(unused)
	}
	return to, err
}

func (s *source) noteLeftOut(names []string) {
	s.notice("columns that are not declared were left out: " + quoteAll(names))
}

// localNumber writes a number that a file stores as such in the way that the feed's text has them.
func (s *source) localNumber(number []byte) {
	if at := slices.Index(number, '.'); at >= 0 && s.settings.Decimal == "," {
		number[at] = ','
	}
}
