package export

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// unfitSeparator finds what would read as an escape or a line's end.
var unfitSeparator = regexp.MustCompile(`[A-Za-z0-9\\"\r\n\x00]`)

// unloadWriter writes UTF-8 with backslash escapes, as MySQL and PostgreSQL unload, under a line of the columns' names.
type unloadWriter struct {
	out       *bufio.Writer
	separator string
	escaper   *strings.Replacer
	digest    hash.Hash
	rows      int64
	// summed has the names of the columns that are added up, and is empty text for the others.
	summed []string
	sums   []decimal.Decimal
}

func newUnload(to io.Writer, separator string) *unloadWriter {
	escapes := []string{`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x00", `\0`}
	// Each of its characters is escaped, so that no end of a value can be taken for the start of a separator.
	for _, c := range separator {
		escapes = append(escapes, string(c), `\`+string(c))
	}
	digest := sha256.New()
	return &unloadWriter{out: bufio.NewWriter(io.MultiWriter(to, digest)), separator: separator, escaper: strings.NewReplacer(escapes...), digest: digest}
}

func (w *unloadWriter) Header(columns []Column) error {
	w.summed, w.sums = make([]string, len(columns)), make([]decimal.Decimal, len(columns))
	names, taken := make([]Value, len(columns)), []string{"rows"}
	for i, column := range columns {
		names[i] = Text(column.Name)
		exact, folded := slices.Contains([]Family{Integers, Unsigned, Decimals}, column.Type.Family), strings.ToLower(column.Name)
		if exact && !strings.ContainsAny(folded, "=:\r\n") && !slices.Contains(taken, folded) {
			w.summed[i], taken = column.Name, append(taken, folded)
		}
	}
	return w.line(names)
}

func (w *unloadWriter) Row(values []Value) error {
	for i, value := range values {
		if w.summed[i] != "" && value.Kind == KindNumber {
			number, err := decimal.NewFromString(value.Text)
			if err != nil {
				return err
			}
			w.sums[i] = w.sums[i].Add(number)
		}
	}
	w.rows++
	return w.line(values)
}

func (w *unloadWriter) line(values []Value) error {
	line := w.out.AvailableBuffer()
	for i, value := range values {
		if i > 0 {
			line = append(line, w.separator...)
		}
		if value.Kind == KindNull {
			line = append(line, `\N`...)
		} else {
			line = append(line, w.escaper.Replace(value.Text)...)
		}
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}

func (w *unloadWriter) Close() error { return w.out.Flush() }

// control writes what a receiver checks the closed file by.
func (w *unloadWriter) control(to io.Writer) error {
	_, err := fmt.Fprintf(to, "rows=%d\n", w.rows)
	for i, name := range w.summed {
		if name != "" {
			_, failure := fmt.Fprintf(to, "%s=%s\n", name, w.sums[i])
			err = errors.Join(err, failure)
		}
	}
	_, failure := fmt.Fprintf(to, "file.sha256=%x\n", w.digest.Sum(nil))
	return errors.Join(err, failure)
}
