package coltype

import (
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"
)

// Parser has one column's settings, and the cell that was read last. It serves one goroutine.
type Parser struct {
	Value Value

	Size
	Format, ClockChange string
	Round               bool
	DecimalMark         byte
	// CommaAmbiguous is set where "1,234" may as well mean 1.234.
	CommaAmbiguous bool
	// NullNumbers stand for no value, even those that an exact type could not hold.
	NullNumbers []decimal.Decimal
	Zone        *time.Location
	// Century is 0 unless two-digit years have a declared one.
	Century int
	// Bounded is set for a feed's time, which can stand for neither "no start" nor "no end".
	Bounded bool
	// Currency is the one whose marks may be taken off. Without it, Currencies gathers those that the marks name.
	Currency   string
	Currencies []string

	// Clocks gathers how the times were written.
	Clocks Clocks

	offsets zoneCache
	// year is what Format gives to dates that have none, and yearless the format in which those are written.
	year, yearless string
}

// narrow turns full-width digits, letters and signs into ASCII, and counts that as a repair.
func (p *Parser) narrow(text []byte) string {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return string(text)
	}
	folded := width.Fold.String(string(text))
	if folded != string(text) {
		p.Value.Repairs |= RepairWidth
	}
	return folded
}

// Invisible covers white space, control characters, zero-width characters and byte order marks.
func Invisible(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Cf, r)
}
