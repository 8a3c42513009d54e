package kpi

import (
	"fmt"

	"github.com/decant-etl/decant/internal/project"
)

// errTooLarge marks a request that is past a limit.
var errTooLarge = project.UsageError("ask for a shorter time, a coarser grain or fewer dimensions")

func tooLarge(what string) error { return fmt.Errorf("%s; %w", what, errTooLarge) }

const (
	// examRows bounds the answers of the automatic tests, whose samples are far smaller as a rule.
	examRows = 1_000_000
	// usualColumns is as wide as an answer can be and still have all its rows.
	usualColumns = 10
)

func (r *reading) rowLimit(q *query) int {
	return r.mostRows * usualColumns / max(usualColumns, len(q.columns))
}

func (res *result) tooManyRows() error {
	return tooLarge(fmt.Sprintf("the answer would have more than %d rows, which `max_answer_rows` allows for %d columns", res.limit, len(res.query.columns)))
}
