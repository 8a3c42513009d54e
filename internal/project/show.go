package project

import (
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Percent is the unit of a fraction that is shown as so many hundredths.
const Percent = "%"

const maxDecimals = 12

// Show says how a report shows a figure. It is written as a unit, or as a mapping.
type Show struct {
	Label, Unit string
	// Shift is the power of ten by which the figure is divided.
	Shift int32
	// Decimals is nil for as many as the figures have.
	Decimals *int
}

// multiples begin the units that say by themselves how large they are. 千 alone is not one, for the sake of 千克 and 千瓦.
var multiples = []struct {
	prefix string
	power  int32
}{{"万亿", 12}, {"十亿", 9}, {"亿", 8}, {"千万", 7}, {"百万", 6}, {"十万", 5}, {"万", 4}, {"千元", 3}, {"billion", 9}, {"million", 6}, {"thousand", 3}, {"‰", -3}}

// UnmarshalYAML reads either spelling.
func (s *Show) UnmarshalYAML(node *yaml.Node) error {
	var divisor, decimals string
	if s.Unit = node.Value; node.Kind != yaml.ScalarNode {
		if err := readKeys(node, []string{"unit", "divide_by", "decimals", "label"}, []*string{&s.Unit, &divisor, &decimals, &s.Label}, nil); err != nil {
			return err
		}
	}
	if decimals != "" {
		places, err := strconv.Atoi(decimals)
		if s.Decimals = &places; err != nil || places < 0 || places > maxDecimals {
			return nodeError(node, message.Error("report.decimals_invalid", "limit", maxDecimals))
		}
	}
	if divisor != "" {
		number, _ := decimal.NewFromString(divisor)
		for s.Shift = -maxDecimals; !number.Equal(decimal.New(1, s.Shift)); s.Shift++ {
			if s.Shift == maxDecimals {
				return nodeError(node, message.Error("report.divisor_invalid"))
			}
		}
		return nil
	}
	for _, m := range multiples {
		if strings.HasPrefix(strings.ToLower(s.Unit), m.prefix) {
			s.Shift = m.power
			break
		}
	}
	return nil
}
