package htmltable

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/sheet"
)

type attributes struct {
	columns, rows int
	// number is the value that a spreadsheet has saved beside the text of a numeric cell. Excel leaves out one that equals the text.
	number           string
	numeric, formula bool
}

// cell gathers a text as a browser shows it.
type cell struct {
	attributes
	open bool
	text []byte
	// gap is the space or line break that is due if more text follows.
	gap byte
}

func (c *cell) write(text []byte) error {
	if !c.open {
		return nil
	}
	for _, b := range text {
		if b == ' ' || b == '\n' || b == '\t' || b == '\f' {
			if c.gap == 0 {
				c.gap = ' '
			}
			continue
		}
		if c.gap != 0 && len(c.text) > 0 && c.text[len(c.text)-1] != '\n' {
			c.text = append(c.text, c.gap)
		}
		c.text, c.gap = append(c.text, b), 0
	}
	if len(c.text) > sheet.MaxRowBytes {
		return sheet.ErrLongRow
	}
	return nil
}

func (c *cell) breakLine() error {
	if c.open && len(c.text) > 0 {
		c.text = append(c.text, '\n')
	}
	return c.write(nil)
}

func (c *cell) setIn(row *sheet.Row, index int) error {
	switch {
	case c.formula && len(c.text) == 0 && c.number == "":
		return row.Set(index, sheet.Uncalculated, nil)
	case c.number != "" && c.showsLess():
		return row.SetNumber(index, []byte(c.number), sheet.Style{}, false)
	case c.numeric && plainNumber.Match(c.text) && (c.number == "" || c.number == string(c.text)):
		return row.SetNumber(index, c.text, sheet.Style{}, false)
	}
	return row.Set(index, sheet.Text, bytes.TrimRight(c.text, "\n"))
}

// plainNumber has no zeros that a number format has added.
var plainNumber = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$`)

// shownNumber parts the digits of a number at its last comma or point.
var shownNumber = regexp.MustCompile(`^\D*?(\d[\d,. \x{a0}]*?)?(?:[,.](\d+))?(E[-+]\d+|\s?%)?\D*$`)

// showsLess tells whether the text is the saved number rounded or scaled. Any other text, such as
// a date or a code with leading zeros, says more than the number.
func (c *cell) showsLess() bool {
	saved, err := strconv.ParseFloat(c.number, 64)
	parts := shownNumber.FindStringSubmatch(string(c.text))
	switch {
	case err != nil || parts == nil:
		return false
	case parts[1]+parts[2] == "":
		return strings.Trim(parts[0], "#-\u00a0 ") == ""
	case parts[3] != "" || math.Abs(saved) >= 1e15:
		return true
	}
	digits := 0.0
	for _, b := range []byte(parts[1] + parts[2]) {
		if b-'0' <= 9 {
			digits = 10*digits + float64(b-'0')
		}
	}
	// The last mark is a decimal one, or else parts thousands.
	return slices.ContainsFunc([]float64{math.Pow10(len(parts[2])), 1}, func(scale float64) bool {
		return math.Abs(saved) != digits/scale && math.Abs(math.Abs(saved)*scale-digits) < 1
	})
}
