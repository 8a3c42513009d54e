package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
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

// Reconciliation sums up a comparison.
type Reconciliation struct {
	// Totals has the count of rows, the sum of each int and decimal column, and a hash of the keys.
	Totals []Total
	// Rows counts the differing rows by reason.
	Rows map[string]int64

	// damaged is set when DW does not hold what was loaded into it.
	damaged bool
}

// Settled tells whether every difference is one that the feed's definition calls for.
func (r *Reconciliation) Settled() bool {
	return r.Rows[reasonNotLoaded]+r.Rows[reasonChanged]+r.Rows[reasonUnexplained] == 0
}

// Reconcile compares a feed's source as it is now with DW, and visits the differences, the gravest first. It changes neither.
func (l *Loader) Reconcile(ctx context.Context, feed *project.Feed, visit func(*Difference) error) (result *Reconciliation, err error) {
	if l.Pulls(feed) {
		return nil, project.UsageError(fmt.Sprintf("feed %q reads a topic, an index or an API, which reconcile cannot compare with DW", feed.Name))
	}
	compare := func(ctx context.Context, c *custody) error {
		p, err := c.newPlan(ctx, c.feed)
		if err != nil {
			return err
		}
		// The batch never enters the ledger: the attempt only lends its scratch tables.
		batch := c.newBatch(control.KindLoad, p, nil)
		batch.Mode = project.Replace
		a, err := c.open(ctx, batch)
		if err != nil {
			return err
		}
		l.options.Progress.Start(feed.Name, 0)
		defer l.options.Progress.Finish()
		a.plan = p
		a.ods, a.origin = a.kept(partODS), a.originOfRows()
		if result, err = a.reconcile(ctx, visit); err != nil {
			return fmt.Errorf("reconcile %q: %w", feed.Name, err)
		}
		return nil
	}
	_, err = l.DryRun(ctx, feed, func(dry *Loader) error { return dry.withMigrated(ctx, feed, compare) })
	return result, err
}

func (a *attempt) reconcile(ctx context.Context, visit func(*Difference) error) (*Reconciliation, error) {
	if err := a.readSource(ctx); err != nil {
		return nil, err
	}
	result, differences := &Reconciliation{Rows: map[string]int64{}}, a.scratch(a.warehouse.ODS, "differences")
	err := a.step(ctx, "compare", func(ctx context.Context) (err error) {
		if err := a.judge(ctx); err != nil {
			return err
		}
		if result.Totals, err = a.totals(ctx); err != nil {
			return err
		}
		return a.findDifferences(ctx, differences)
	})
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf("SELECT _shown, _reason, _detail, _rows, _damaged FROM %s ORDER BY indexOf([%s], _reason), arrayMap(_text -> (length(_text), _text), _shown)", differences,
		joinEach([]string{reasonUnexplained, reasonChanged, reasonNotLoaded, reasonRejected, reasonFiltered, reasonKept, reasonArchived}, warehouse.Text))
	shown := a.identifying()
	return result, a.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		d := &Difference{Key: map[string]string{}}
		var values []string
		var damaged bool
		if err := row.Scan(&values, &d.Reason, &d.Detail, &d.Rows, &damaged); err != nil {
			return err
		}
		for i, value := range values {
			d.Key[shown[i].Name] = value
		}
		result.Rows[d.Reason], result.damaged = result.Rows[d.Reason]+d.Rows, result.damaged || damaged
		if visit == nil {
			return nil
		}
		return visit(d)
	})
}

// readSource fills ODS_TMP with all that the source has now.
func (a *attempt) readSource(ctx context.Context) error {
	var files []*candidate
	switch {
	case a.feed.Source.FromDatabase():
		source, err := a.openSource(ctx)
		if err != nil {
			return err
		}
		defer source.Close()
		if missing := source.Drift("").Missing; missing != "" {
			return errors.New(missing)
		}
		request, err := a.standing(ctx, database.Request{}, a.plan)
		if err != nil {
			return err
		}
		input, err := source.Everything(ctx, request)
		if err != nil {
			return err
		}
		files = []*candidate{{input: input, entry: control.File{Name: input.Name}}}
	case a.feed.Base != nil:
		files = []*candidate{(&intake{custody: a.custody, plan: a.plan}).baseRows()}
	case a.feed.Rows != nil:
		files = []*candidate{inlineRows(a.feed)}
	default:
		x := a.openInbox()
		defer x.drop.Close()
		var err error
		if files, err = x.everything(ctx); err != nil {
			return err
		}
	}
	var contents []string
	for _, file := range files {
		if !slices.Contains(contents, file.entry.SHA256) {
			contents, a.inputs, a.batch.Files = append(contents, file.entry.SHA256), append(a.inputs, file.input), append(a.batch.Files, &file.entry)
		}
	}
	if a.feed.Dictionary {
		if err := a.addEdits(ctx, a.batch, &a.order); err != nil {
			return err
		}
	}
	return a.step(ctx, "read", a.read)
}
