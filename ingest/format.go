package ingest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A format reads s to its end, and passes its records on through s.emit or s.collect.
type format func(s *source) error

// formats registers each format under the name that `source.format` gives it.
var formats = map[string]format{
	"csv": readDelimited,
	"tsv": readDelimited,
}

func formatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// formatOf goes by the feed, then by the file's extension. Any other file is delimited text.
func formatOf(declared, name string) format {
	if declared != "" {
		return formats[declared]
	}
	if read, ok := formats[strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))]; ok {
		return read
	}
	return readDelimited
}
