package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// maxProbes bounds the search for the rows on which an expression throws. It finds some fifty among a million.
const maxProbes = 2000

// isolate rejects the rows on which one of the feed's expressions throws, by halving the batch until it has them alone.
func (a *attempt) isolate(ctx context.Context, cause error) error {
	var last uint64
	if err := a.warehouse.One(ctx, fmt.Sprintf("SELECT max(_row) FROM %s", a.ods), &last); err != nil {
		return err
	}
	flags := joinEach(a.plan.checks, func(c check) string { return c.flag })
	var culprits []string
	probes := 0
	var search func(from, to uint64) error
	search = func(from, to uint64) error {
		_, err := a.warehouse.Count(ctx, fmt.Sprintf("%s WHERE cityHash64(%s) = 0", a.plan.over(a.ods, fmt.Sprintf("_row BETWEEN %d AND %d", from, to)), flags))
		if _, thrown := errors.AsType[*warehouse.Error](err); !thrown {
			return err
		}
		switch probes += 2; {
		case probes > maxProbes || from > to:
			return cause
		case from == to:
			culprits = append(culprits, fmt.Sprint(from))
			return nil
		}
		if err := search(from, (from+to)/2); err != nil {
			return err
		}
		return search((from+to)/2+1, to)
	}
	// What fails for no rows at all is not the fault of any.
	err := search(1, 0)
	if err == nil {
		err = search(1, last)
	}
	if err != nil || culprits == nil {
		return cmp.Or(err, cause)
	}
	spared := &plan{Loader: a.Loader, feed: a.feed, recycling: a.plan.recycling, culprits: fmt.Sprintf("_row IN (%s)", strings.Join(culprits, ", "))}
	if err := spared.build(ctx); err != nil {
		return err
	}
	a.plan, a.batch.Dictionaries = spared, spared.dictionaries
	return a.warehouse.Exec(ctx, "TRUNCATE TABLE "+a.verdicts.String())
}

// unfit is SQL for whether a row must be kept from the feed's expressions.
func (p *plan) unfit() string {
	return fmt.Sprintf("(_fault = %d OR %s)", malformed, cmp.Or(p.culprits, "0"))
}
