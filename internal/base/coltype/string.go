package coltype

import (
	"time"

	"github.com/parquet-go/parquet-go"
)

// String is text, kept as it was written.
const String Type = "string"

func init() {
	Register(String, Categorical|Textual, func(Size) Definition {
		return Definition{
			Parse:      parseString,
			Canonical:  func(v *Value) string { return string(v.Text) },
			Literal:    func(text string, _ *time.Location) (string, bool) { return text, true },
			Storage:    stored("String"),
			Layout:     LayoutText,
			Parquet:    parquet.String,
			ConvertSQL: func(c Conversion) (value, exact string) { return "toString(" + c.SQL + ")", "1" },
		}
	})
}

func parseString(p *Parser, text []byte) *Problem {
	p.Value.Text, p.Value.Plain = text, true
	return nil
}
