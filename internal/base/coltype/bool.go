package coltype

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Bool is true or false.
const Bool Type = "bool"

var truthLetters = map[string]string{"t": "true", "1": "true", "f": "false", "0": "false"}

func init() {
	Register(Bool, 0, func(Size) Definition {
		return Definition{
			Parse:     parseBool,
			Canonical: func(v *Value) string { return strconv.FormatBool(v.Low == 1) },
			Literal: func(text string, _ *time.Location) (string, bool) {
				truth, err := strconv.ParseBool(strings.TrimSpace(text))
				return strconv.FormatBool(truth), err == nil
			},
			Storage:   stored("Bool"),
			Layout:    LayoutBool,
			Parquet:   func() parquet.Node { return parquet.Leaf(parquet.BooleanType) },
			Normalise: func(text string) string { return cmp.Or(truthLetters[text], text) },
		}
	})
}

var notBool = typeProblem("cell.not_bool")

func parseBool(p *Parser, text []byte) *Problem {
	p.Value.Plain = string(text) == "true" || string(text) == "false"
	switch strings.ToLower(p.narrow(text)) {
	case "true", "t", "1", "yes", "y", "是", "真":
		p.Value.Low = 1
	case "false", "f", "0", "no", "n", "否", "假":
	default:
		return notBool
	}
	return nil
}
