package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A key keeps its number for good, through updates, deletes and undos, so the table stands outside every snapshot.
const surrogatesDefinition = "(_key UInt128 CODEC(NONE), _number Int64) ENGINE = MergeTree ORDER BY toUInt64(_key) SETTINGS " + durable

func (p *plan) addSurrogate(ctx context.Context) error {
	table := tablesOf(p.warehouse.Databases, p.feed).surrogates
	numbers := table.String()
	if p.rehearsal != nil { // only a load makes the table
		existing, err := p.catalogue(ctx, p.feed)
		if err != nil {
			return err
		}
		if _, found := existing[table]; !found {
			numbers = "(" + noRows("_key UInt128, _number Int64") + ")"
		}
	}
	p.levels = append(p.levels, level{
		columns: []string{"_number AS " + warehouse.Name(p.feed.Surrogate)},
		join: func(below string) string {
			return fmt.Sprintf(`LEFT ANY JOIN (SELECT _key AS _numbered, _number FROM %s WHERE toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s)) AS _surrogates
				ON _key = _numbered`, numbers, below)
		},
	}, level{})
	return nil
}

// numberKeys gives each new key of the sound rows the next number. An attempt that is not published leaves a gap.
func (a *attempt) numberKeys(ctx context.Context) error {
	if a.feed.Surrogate == "" || a.rehearsal != nil {
		return nil
	}
	return a.warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %[1]s SELECT _key, (SELECT max(_number) FROM %[1]s) + row_number() OVER (ORDER BY min(_row))
		FROM %s WHERE isNull(%s) GROUP BY _key`, a.surrogates, a.plan.over(a.ods, "NOT "+a.judged("1")), warehouse.Name(a.feed.Surrogate)))
}
