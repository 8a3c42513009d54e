package export

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

const (
	parquetFormat = "parquet"
	unloadFormat  = "dat"
	// controlSuffix follows the name of an unload in that of its control file.
	controlSuffix    = ".ctl"
	defaultSeparator = "|"
)

// FileFormats are those of a Target: Formats, and two whose values are exact, for other systems.
var FileFormats = slices.Concat(Formats, []string{parquetFormat, unloadFormat})

// Target is a file for a table, in the format of its name.
type Target struct {
	Path string
	// Separator is that of an unload, unless it is empty.
	Separator string
}

// Check tells whether such a file can be written.
func (t Target) Check() error {
	switch format := FormatOf(t.Path); {
	case t.Separator != "" && format != unloadFormat:
		return message.Error("export.separator_misplaced")
	case !slices.Contains(FileFormats, format):
		return message.Error("export.format_unknown", "format", format, "formats", strings.Join(FileFormats, ", "))
	case unfitSeparator.MatchString(t.Separator):
		return message.Error("export.separator_invalid")
	}
	return nil
}

// Save replaces the file with all that fill gives, or leaves it as it was, and counts the rows.
// An unload's control file comes last, and never stands beside other data than its own.
func (t Target) Save(fill func(Writer) error) (rows int64, err error) {
	counted := func(w Writer) error { return fill(counting{w, &rows}) }
	var unload *unloadWriter
	err = WriteFile(t.Path, func(out io.Writer) error {
		switch FormatOf(t.Path) {
		case parquetFormat:
			w := &parquetWriter{to: out}
			return errors.Join(counted(w), w.Close())
		case unloadFormat:
			unload = newUnload(out, cmp.Or(t.Separator, defaultSeparator))
			if err := errors.Join(counted(unload), unload.Close()); err != nil {
				return err
			} else if err := os.Remove(t.Path + controlSuffix); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		}
		return Write(FormatOf(t.Path), out, counted)
	})
	if err == nil && unload != nil {
		err = WriteFile(t.Path+controlSuffix, unload.control)
	}
	return rows, err
}

type counting struct {
	Writer
	rows *int64
}

func (c counting) Row(values []Value) error {
	*c.rows++
	return c.Writer.Row(values)
}
