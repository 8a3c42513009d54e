package project

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Span is a length of time, written as 5s, 10m, 2h or 1d.
type Span time.Duration

// UnmarshalYAML reads a span.
func (s *Span) UnmarshalYAML(node *yaml.Node) error {
	span, ok := parseSpan(node.Value)
	*s = Span(span)
	if !ok || span == 0 {
		return nodeError(node, message.Error("yaml.duration_invalid"))
	}
	return nil
}

func parseSpan(text string) (time.Duration, bool) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	span, err := time.ParseDuration(text)
	return span, err == nil && span >= 0
}

const timeOfDay = "15:04"

// ByteSize is written as 500MB or 2GiB.
type ByteSize int64

// UnmarshalYAML reads a size.
func (b *ByteSize) UnmarshalYAML(node *yaml.Node) error {
	size, err := humanize.ParseBytes(node.Value)
	if *b = ByteSize(size); err != nil || *b <= 0 {
		return nodeError(node, message.Error("yaml.size_invalid"))
	}
	return nil
}

// Number is a number of a project file, with all its digits.
type Number struct{ decimal.Decimal }

var plainNumber = regexp.MustCompile(`^[+-]?\d{1,40}(\.\d{1,40})?$`)

// UnmarshalYAML reads 12.5, or 20% as 0.2.
func (n *Number) UnmarshalYAML(node *yaml.Node) error {
	digits, isPercent := strings.CutSuffix(node.Value, "%")
	if !plainNumber.MatchString(digits) {
		return nodeError(node, message.Error("yaml.number_invalid"))
	}
	n.Decimal = decimal.RequireFromString(digits)
	if isPercent {
		n.Decimal = n.Shift(-2)
	}
	return nil
}
