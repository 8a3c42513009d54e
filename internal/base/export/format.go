package export

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// Formats are the kinds of file that Write makes.
var Formats = []string{"csv", "json", "xlsx"}

// Write gives fill a Writer in one of Formats, and closes it whatever fill returns.
func Write(format string, out io.Writer, fill func(Writer) error) error {
	w, err := newWriter(format, out)
	if err != nil {
		return err
	}
	return errors.Join(fill(w), w.Close())
}

func newWriter(format string, out io.Writer) (Writer, error) {
	switch format {
	case "csv":
		return newCSV(out), nil
	case "json":
		return NewJSON(out), nil
	case "xlsx":
		return newXLSX(out)
	}
	return nil, message.Error("export.format_unknown", "format", format, "formats", strings.Join(Formats, ", "))
}

// FormatOf is the format that a file's name asks for. It may be none of Formats.
func FormatOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}
