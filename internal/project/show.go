package project

import (
	"regexp"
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

// multiples are the words by which a unit says how large it is, the longest first.
var multiples = []struct {
	word  string
	power int32
}{
	{"万分", -4}, {"千分", -3}, {"‰", -3}, {"百分", -2}, {"万亿", 12}, {"千亿", 11}, {"百亿", 10}, {"十亿", 9}, {"亿", 8}, {"千万", 7}, {"百万", 6}, {"十万", 5}, {"万", 4},
	{"千", 3}, {"百元", 2}, {"trillion", 12}, {"billion", 9}, {"million", 6}, {"thousand", 3},
}

var (
	plainUnit = strings.NewReplacer("％", Percent, "萬", "万", "億", "亿", "／", "/")
	// notMultiple matches a unit of its own, such as 千克, and what a figure is divided by, as in 元/万笔.
	notMultiple = regexp.MustCompile(`千[克瓦米卡帕伏焦赫升字]|(/|每|\bper\b).*`)
)

func powerOf(unit string) int32 {
	unit = notMultiple.ReplaceAllString(strings.ToLower(plainUnit.Replace(unit)), "")
	for _, m := range multiples {
		if strings.Contains(unit, m.word) {
			return m.power
		}
	}
	return 0
}

// UnmarshalYAML reads either spelling.
func (s *Show) UnmarshalYAML(node *yaml.Node) error {
	var divisor, decimals string
	if s.Unit = node.Value; node.Kind != yaml.ScalarNode {
		if err := readKeys(node, []string{"unit", "divide_by", "decimals", "label"}, []*string{&s.Unit, &divisor, &decimals, &s.Label}, nil); err != nil {
			return err
		}
	}
	if s.Unit = strings.Trim(s.Unit, " ()（）"); plainUnit.Replace(s.Unit) == Percent {
		s.Unit = Percent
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
	s.Shift = powerOf(s.Unit)
	return nil
}
