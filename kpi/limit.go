package kpi

import (
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// errTooLarge marks a request that is past a limit.
var errTooLarge = project.Usage("kpi.ask_for_less")

func tooLarge(code message.Code, args ...any) error {
	return fmt.Errorf("%w; %w", message.New(code, args...), errTooLarge)
}

const (
	// testRows bounds the answers of the automatic tests, whose samples are far smaller as a rule.
	testRows = 1_000_000
	// usualColumns is as wide as an answer can be and still have all its rows.
	usualColumns = 10
)

func (r *reading) rowLimit(q *query) int {
	return r.mostRows * usualColumns / max(usualColumns, len(q.columns))
}

func (res *result) tooManyRows() error {
	return tooLarge("kpi.answer_too_large", "limit", res.limit, "columns", len(res.query.columns))
}
