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

	offsets zoneCache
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
