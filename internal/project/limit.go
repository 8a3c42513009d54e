package project

import (
	"strings"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Limit is a tolerance: a count of rows, or a percentage of them.
type Limit struct {
	Amount  decimal.Decimal
	Percent bool
}

func percent(amount int64) *Limit { return &Limit{Amount: decimal.NewFromInt(amount), Percent: true} }

// UnmarshalYAML reads 100 or 2.5%.
func (l *Limit) UnmarshalYAML(node *yaml.Node) error {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(node.Value), "%")
	amount, err := decimal.NewFromString(strings.TrimSpace(number))
	if err != nil || amount.IsNegative() || strings.ContainsAny(number, "eE") || !isPercent && !amount.IsInteger() {
		return nodeError(node, message.Error("yaml.limit_invalid"))
	}
	l.Amount, l.Percent = amount, isPercent
	return nil
}

// Exceeded tells whether part, out of whole, is past the limit.
func (l *Limit) Exceeded(part, whole int64) bool {
	allowed := l.Amount
	if l.Percent {
		allowed = allowed.Mul(decimal.NewFromInt(whole)).Shift(-2)
	}
	return decimal.NewFromInt(part).GreaterThan(allowed)
}

func (l *Limit) String() string {
	if l.Percent {
		return l.Amount.String() + "%"
	}
	return l.Amount.String()
}
