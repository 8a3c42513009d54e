package ingest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
)

// A format reads s.content to its end. For each table in it, it passes the header to s.open and
// the records to the sink that this returns.
type format func(s *source) error

// formats registers each format under the name that `source.format` or a file's extension gives it.
var formats = map[string]format{
	"csv":     readDelimited,
	"tsv":     readDelimited,
	"dbf":     readDBF,
	"fixed":   readFixed,
	"hj212":   readHJ212,
	"htm":     readHTML,
	"html":    readHTML,
	"json":    readJSON,
	"jsonl":   readJSONLines,
	"ndjson":  readJSONLines,
	"parquet": readParquet,
	"xls":     readXLS,
	"xlsx":    readWorkbook,
	"xml":     readXML,
}

func formatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// formatOf goes by the feed, then by the file's extension. Any other file is delimited text.
func formatOf(declared, name string) string {
	if declared != "" {
		return declared
	}
	if extension := extensionOf(name); formats[extension] != nil && extension != project.FormatFixed {
		return extension
	}
	return "csv"
}

func extensionOf(name string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
}

// localNumber writes a number that a file stores as such in the way that the feed's text has them.
func (s *source) localNumber(number []byte) {
	if at := slices.Index(number, '.'); at >= 0 && s.settings.Decimal == "," {
		number[at] = ','
	}
}
