package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

const errOutOfScope = project.UsageError("a corrected row would lie outside your scope, or replace a row that does; none was taken")

// refuseOutOfScope keeps a person's corrections to the rows that they may see: those loaded, those replaced and those rejected again.
func (a *attempt) refuseOutOfScope(ctx context.Context) error {
	if len(a.scope) == 0 {
		return nil
	}
	params := warehouse.Params{}
	rows, err := rowsInScope(a.feed, a.scope, params)
	if err != nil {
		return err
	}
	rejects, err := RejectFilter{Scope: a.scope}.condition(a.feed, binder(params))
	if err != nil {
		return err
	}
	const outside = "SELECT 1 FROM %s WHERE NOT ifNull(%s, 0)"
	query := fmt.Sprintf(outside, a.staged[a.rows], rows)
	for _, staged := range a.stagedTombstones() {
		query += " UNION ALL " + fmt.Sprintf(outside, a.entombed(staged.String()), rows)
	}
	if staged, ok := a.staged[a.rejects]; ok {
		query += " UNION ALL " + fmt.Sprintf(outside, staged, rejects)
	}
	return a.warehouse.Each(ctx, query, params, func(warehouse.Row) error { return errOutOfScope })
}
