package export

import (
	"encoding/csv"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

type csvWriter struct {
	encoded io.WriteCloser
	out     *csv.Writer
	record  []string
}

// newCSV writes UTF-8 with a byte order mark, without which Excel misreads Chinese.
// Text that a spreadsheet would run or round gets an apostrophe in front; Unguard takes it off.
func newCSV(out io.Writer) Writer {
	encoded := transform.NewWriter(out, unicode.UTF8BOM.NewEncoder())
	return &csvWriter{encoded: encoded, out: csv.NewWriter(encoded)}
}

func (w *csvWriter) Header(columns []Column) error { return w.Row(headings(columns)) }

func (w *csvWriter) Row(values []Value) error {
	w.record = w.record[:0]
	for _, value := range values {
		if value.Kind == KindText && needsGuard(value.Text) {
			value.Text = "'" + value.Text
		}
		w.record = append(w.record, value.Text)
	}
	return w.out.Write(w.record)
}

func (w *csvWriter) Close() error {
	w.out.Flush()
	if w.out.Error() != nil {
		return w.out.Error()
	}
	return w.encoded.Close()
}

var (
	// live is a formula, or an ID that Excel would show and save as 6.2E+15. Apostrophes in front
	// count too, so that a guard can always be told from the text's own.
	live         = regexp.MustCompile(`^'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n]|\d{12,}$)`)
	signedNumber = regexp.MustCompile(`^-\d{1,11}(?:[.,]\d+)?$`)
)

func needsGuard(text string) bool { return live.MatchString(text) && !signedNumber.MatchString(text) }

// Unguard gives back the text that newCSV wrote as this cell.
func Unguard(cell string) string {
	if cell != "" && cell[0] == '\'' && live.MatchString(cell[1:]) {
		return cell[1:]
	}
	return cell
}
