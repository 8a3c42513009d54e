package coltype

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Float is a finite binary floating-point number of 64 bits.
const Float Type = "float"

func init() {
	Register(Float, Numeric, func(Size) Definition {
		return Definition{
			Parse:     parseFloat,
			Canonical: func(v *Value) string { return strconv.FormatUint(math.Float64bits(v.Float), 10) },
			Literal: func(text string, _ *time.Location) (string, bool) {
				text = strings.TrimSpace(text)
				return text, plainNumber.MatchString(text)
			},
			Storage:   stored("Float64"),
			Layout:    LayoutFloat64,
			Parquet:   func() parquet.Node { return parquet.Leaf(parquet.DoubleType) },
			Normalise: normaliseNumber,
			ConvertSQL: func(c Conversion) (value, exact string) {
				value = fmt.Sprintf("toFloat64OrNull(toString(%s))", c.SQL)
				return value, "isFinite(" + value + ")"
			},
			BitsSQL: call("reinterpretAsUInt64"),
		}
	})
}

func parseFloat(p *Parser, text []byte) *Problem {
	bare, wrong := p.BareNumber(text)
	if wrong != nil {
		return wrong
	}
	number, err := strconv.ParseFloat(bare, 64)
	if err != nil {
		return outOfRange
	}
	if number != 0 { // so that -0 is 0
		p.Value.Float = number
	}
	return nil
}
