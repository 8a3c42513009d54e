package coltype

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Int is a whole number of 64 bits.
const Int Type = "int"

// intDigits is the most digits that an Int has.
const intDigits = 19

func init() {
	Register(Int, Numeric|Exact|Categorical, func(Size) Definition {
		return Definition{
			Parse:     parseInt,
			Canonical: func(v *Value) string { return v.Number(0).String() },
			Literal: func(text string, _ *time.Location) (string, bool) {
				number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
				return strconv.FormatInt(number, 10), err == nil
			},
			Storage:   stored("Int64"),
			Layout:    LayoutInt64,
			Parquet:   func() parquet.Node { return parquet.Int(64) },
			Normalise: normaliseNumber,
			ConvertSQL: func(c Conversion) (value, exact string) {
				number, exact := scaledSQL(c, 0)
				return c.Cast(number), exact
			},
			WidenSQL: call("toInt128"),
		}
	})
}

func parseInt(p *Parser, text []byte) *Problem {
	if p.scanDigits(text) {
		return nil
	}
	return p.parseScaled(text, func(number *big.Int) *Problem {
		if !number.IsInt64() {
			return outOfRange
		}
		return nil
	})
}
