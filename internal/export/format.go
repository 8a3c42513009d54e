package export

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// Formats are the kinds of file that New writes.
var Formats = []string{"csv", "json", "xlsx"}

// New makes a Writer for one of Formats.
func New(format string, out io.Writer) (Writer, error) {
	switch format {
	case "csv":
		return newCSV(out), nil
	case "json":
		return NewJSON(out), nil
	case "xlsx":
		return newXLSX(out)
	}
	return nil, fmt.Errorf("cannot write the format %q; there are %s", format, strings.Join(Formats, ", "))
}

// FormatOf is the format that a file's name asks for. It may be none of Formats.
func FormatOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}
