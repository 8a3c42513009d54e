// Package reconcile compares DW with a feed's source, and with the ledger.
package reconcile

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/transform"
)

// The reasons for a difference between a source and DW.
const (
	reasonRejected    = "rejected"
	reasonFiltered    = "filtered"
	reasonKept        = "kept"
	reasonArchived    = "archived"
	reasonNotLoaded   = "not_loaded"
	reasonChanged     = "changed"
	reasonUnexplained = "unexplained"
)

// Difference is a key whose row is not the same in the source and in DW.
type Difference struct {
	// Key has the key's values, masked. For a feed without a key it has all of the row's.
	Key    map[string]string
	Reason string
	Detail string
	// Rows is more than 1 only for equal rows of a feed without a key.
	Rows int64
}

// Total is a figure of the source beside DW's.
type Total struct{ Name, Source, DW string }

// Result sums up a comparison.
type Result struct {
	// Totals has the count of rows, the sum of each int and decimal column, and a hash of the keys.
	Totals []Total
	// Rows counts the differing rows by reason.
	Rows map[string]int64

	// Corrupt is set when DW does not hold what was loaded into it.
	Corrupt bool
}

// Explained tells whether every difference is one that the feed's definition calls for.
func (r *Result) Explained() bool {
	return r.Rows[reasonNotLoaded]+r.Rows[reasonChanged]+r.Rows[reasonUnexplained] == 0
}

// Damage is what a repair must know.
func (r *Result) Damage() *intake.Damage {
	return &intake.Damage{Corrupt: r.Corrupt, Kept: r.Rows[reasonKept]}
}

// comparison is a source that has been read and judged, beside DW.
type comparison struct {
	tx      *feedtx.Tx
	sql     *transform.Batch
	batch   *control.Batch
	tables  feedtable.Tables
	listing intake.Listing
}

// Compare holds a feed's source as it is now against DW, and visits the differences, the gravest first. The feed must be a dry run's.
func Compare(ctx context.Context, c *feedtx.Locked, in intake.Intake, visit func(*Difference) error) (*Result, error) {
	plan, err := in.Pipeline.Planner.Plan(ctx, c.Feed, control.KindLoad)
	if err != nil {
		return nil, err
	}
	c.Options.Progress.Start(c.Feed.Name, 0)
	defer c.Options.Progress.Finish()
	a := &comparison{tables: c.Tables}
	err = in.Everything(ctx, c, plan, func(listing intake.Listing) (err error) {
		a.listing, a.batch = listing, c.NewBatch(control.KindLoad, project.Replace, listing.Files...)
		a.tx, a.sql, err = in.Pipeline.Judge(ctx, c, a.batch, plan, listing.Inputs)
		return err
	})
	if err != nil {
		return nil, err
	}
	return a.compare(ctx, visit)
}

func (a *comparison) compare(ctx context.Context, visit func(*Difference) error) (*Result, error) {
	result, differences := &Result{Rows: map[string]int64{}}, a.tx.Scratch(a.tx.Warehouse.ODS, "differences")
	err := a.tx.Step(ctx, "compare", func(ctx context.Context) (err error) {
		if result.Totals, err = a.totals(ctx); err != nil {
			return err
		}
		return a.findDifferences(ctx, differences)
	})
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf("SELECT _shown, _reason, _detail, _rows, _damaged FROM %s ORDER BY indexOf([%s], _reason), arrayMap(_text -> (length(_text), _text), _shown)", differences,
		warehouse.List([]string{reasonUnexplained, reasonChanged, reasonNotLoaded, reasonRejected, reasonFiltered, reasonKept, reasonArchived}, warehouse.Text))
	shown := a.identifying()
	return result, a.tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		d := &Difference{Key: map[string]string{}}
		var values []string
		var damaged bool
		if err := row.Scan(&values, &d.Reason, &d.Detail, &d.Rows, &damaged); err != nil {
			return err
		}
		for i, value := range values {
			d.Key[shown[i].Name] = value
		}
		result.Rows[d.Reason], result.Corrupt = result.Rows[d.Reason]+d.Rows, result.Corrupt || damaged
		if visit == nil {
			return nil
		}
		return visit(d)
	})
}
