package coltype

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/base/message"
)

// Decimal is an exact number with a fixed count of places.
const Decimal Type = "decimal"

// A decimal has one of two storage widths, with up to so many digits. The narrow one is the default.
const (
	NarrowPrecision = 18
	WidePrecision   = 38
)

func init() { Register(Decimal, Numeric|Exact|Sized, defineDecimal) }

func defineDecimal(s Size) Definition {
	d := Definition{
		Parse:     parseDecimal,
		Canonical: func(v *Value) string { return v.Number(s.Scale).String() },
		Literal: func(text string, _ *time.Location) (string, bool) {
			text = strings.TrimSpace(text)
			_, fraction, _ := strings.Cut(text, ".")
			return text, plainNumber.MatchString(text) && len(strings.TrimRight(fraction, "0")) <= s.Scale
		},
		Storage: stored(fmt.Sprintf("Decimal(%d, %d)", NarrowPrecision, s.Scale)),
		Layout:  LayoutInt64,
		Title:   fmt.Sprintf("decimal(%d, %d)", s.Precision, s.Scale),
		Holds: func(other Type, size Size) bool {
			whole := s.Precision - s.Scale
			return other == Decimal && s.Scale >= size.Scale && whole >= size.Precision-size.Scale || other == Int && whole >= intDigits
		},
		Normalise: normaliseNumber,
		ConvertSQL: func(c Conversion) (value, exact string) {
			number, exact := scaledSQL(c, s.Scale)
			return c.Cast(number), fmt.Sprintf("%s AND abs(toDecimal256(%s, 0)) < toDecimal256('1%s', 0)", exact, number, strings.Repeat("0", s.Precision-s.Scale))
		},
		SpellingSQL: func(value string) string { return fmt.Sprintf("toDecimalString(%s, %d)", value, s.Scale) },
	}
	if s.Precision <= NarrowPrecision {
		d.Parquet = func() parquet.Node { return parquet.Decimal(s.Scale, NarrowPrecision, parquet.Int64Type) }
		return d
	}
	d.Storage, d.Layout = stored(fmt.Sprintf("Decimal(%d, %d)", WidePrecision, s.Scale)), LayoutInt128
	d.Parquet = func() parquet.Node {
		return parquet.Decimal(s.Scale, s.Precision, parquet.FixedLenByteArrayType(LayoutInt128.Width()))
	}
	d.WidenSQL = func(value string) string { return fmt.Sprintf("toDecimal256(%s, %d)", value, s.Scale) }
	return d
}

func parseDecimal(p *Parser, text []byte) *Problem {
	if p.scanDigits(text) {
		return nil
	}
	wrong := p.parseScaled(text, func(units *big.Int) *Problem {
		if len(strings.TrimPrefix(units.String(), "-")) > p.Precision {
			return &Problem{"precision", message.New("cell.too_many_digits", "precision", p.Precision)}
		}
		return nil
	})
	if wrong == notWhole {
		return &Problem{"scale", message.New("cell.too_many_places", "scale", p.Scale)}
	}
	return wrong
}
