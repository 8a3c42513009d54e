package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// maxProbes bounds the search for the rows on which an expression throws. It finds some fifty among a million.
const maxProbes = 2000

// isolate rejects the rows on which one of the feed's expressions throws, by halving the batch until it has them alone.
func (j *Judge) isolate(ctx context.Context, cause error) error {
	var last uint64
	if err := j.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT max(_row) FROM %s", j.sql.ODS), &last); err != nil {
		return err
	}
	flags := warehouse.List(j.sql.Plan.Checks, func(c transform.Check) string { return c.Flag })
	var failing []string
	probes := 0
	var search func(from, to uint64) error
	search = func(from, to uint64) error {
		_, err := j.tx.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE cityHash64(%s) = 0", j.sql.Rows(fmt.Sprintf("_row BETWEEN %d AND %d", from, to)), flags))
		if _, thrown := errors.AsType[*warehouse.Error](err); !thrown {
			return err
		}
		switch probes += 2; {
		case probes > maxProbes || from > to:
			return cause
		case from == to:
			failing = append(failing, fmt.Sprint(from))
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
	if err != nil || failing == nil {
		return cmp.Or(err, cause)
	}
	j.sql.Plan = j.sql.Plan.Sparing(fmt.Sprintf("_row IN (%s)", strings.Join(failing, ", ")))
	return j.tx.Warehouse.Exec(ctx, "TRUNCATE TABLE "+j.sql.Verdicts.String())
}
