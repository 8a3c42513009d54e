package layers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// account counts what became of each file's rows, from the tables that hold them.
func (a *attempt) account(ctx context.Context) error {
	files := a.batch.Files
	for _, file := range files {
		file.Counts = control.Counts{Read: file.Counts.Read, Repaired: file.Counts.Repaired}
		file.Details.Problems, file.Details.Unloaded = nil, nil
	}
	parts := []string{
		fmt.Sprintf("SELECT _file, 'loaded' AS _fate, count() FROM %s GROUP BY _file", a.staged[a.rows]),
		fmt.Sprintf("SELECT _file, if(_verdict = %d, 'unchanged', 'updated') AS _fate, count() FROM %s WHERE _verdict >= %[1]d GROUP BY _file, _fate",
			unchanged, a.verdicts),
	}
	if staged, ok := a.staged[a.rejects]; ok {
		parts = append(parts, fmt.Sprintf("SELECT _file, toString(class), count() FROM %s GROUP BY _file, class", staged))
	}
	if a.batch.Kind.Rewrites() {
		parts = append(parts, fmt.Sprintf("SELECT _file, 'updated', count() FROM %s WHERE %s != '' AND NOT %s GROUP BY _file", a.ods, tagDigest, a.judged("1")))
	}
	for _, staged := range a.stagedTombstones() {
		parts = append(parts, fmt.Sprintf("SELECT _by_file, 'ended', count() FROM %s GROUP BY _by_file", staged))
	}
	err := a.warehouse.Each(ctx, strings.Join(parts, " UNION ALL "), nil, func(row warehouse.Row) error {
		var file uint32
		var fate string
		var rows uint64
		if err := row.Scan(&file, &fate, &rows); err != nil {
			return err
		}
		files[file].Counts = files[file].Counts.Plus(countsOf(fate, int64(rows)))
		return nil
	})
	if err != nil {
		return err
	}
	if a.batch.Mode == project.Replace {
		files[0].Counts.Deleted = a.rowsBefore
	}
	a.batch.Counts = control.Counts{}
	for _, file := range files {
		a.batch.Counts = a.batch.Counts.Plus(file.Counts)
	}
	a.after.Tombstones = a.before.Tombstones || a.batch.Mode != project.Replace && a.batch.Counts.Updated+a.batch.Counts.Deleted > 0
	a.after.Freed = a.before.Freed || a.batch.Counts.Deleted > 0
	if err := a.sumUnloaded(ctx); err != nil {
		return err
	}
	return a.countProblems(ctx)
}

// sumUnloaded completes the control totals: what the reader summed, less this, is what DW must hold.
func (a *attempt) sumUnloaded(ctx context.Context) error {
	exact := slices.DeleteFunc(slices.Clone(a.feed.Columns), func(c *project.Column) bool { return !c.Type.Exact() })
	if len(exact) == 0 || a.batch.Counts.Loaded == a.batch.Counts.Read {
		return nil
	}
	sums := joinEach(exact, func(c *project.Column) string {
		return fmt.Sprintf("toString(ifNull(sum(toDecimal256(%s, %d)), 0))", warehouse.Name(c.Name), c.Scale)
	})
	query := fmt.Sprintf("SELECT _file, [%s] FROM %s WHERE %s GROUP BY _file", sums, a.ods, a.judged("_verdict != %d", updates))
	return a.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var file uint32
		var texts []string
		err := row.Scan(&file, &texts)
		unloaded := map[string]decimal.Decimal{}
		for i := 0; i < len(texts) && err == nil; i++ {
			unloaded[exact[i].Name], err = decimal.NewFromString(texts[i])
		}
		a.batch.Files[file].Details.Unloaded = unloaded
		return err
	})
}

func countsOf(fate string, rows int64) control.Counts {
	switch fate {
	case "loaded":
		return control.Counts{Loaded: rows}
	case "unchanged":
		return control.Counts{Unchanged: rows}
	case "updated": // its old row has a tombstone, and is not a deleted one
		return control.Counts{Updated: rows, Deleted: -rows}
	case "ended":
		return control.Counts{Deleted: rows}
	case classDuplicate:
		return control.Counts{Duplicate: rows}
	case classFiltered:
		return control.Counts{Filtered: rows}
	default:
		return control.Counts{Rejected: rows}
	}
}

func (a *attempt) countProblems(ctx context.Context) error {
	staged, ok := a.staged[a.rejects]
	if !ok {
		return nil
	}
	query := fmt.Sprintf(`SELECT _file, toString(class), problem.1, problem.2, argMin(problem.3, line), toInt64(min(line)), toInt64(count()) AS n
		FROM %s ARRAY JOIN problems AS problem GROUP BY 1, 2, 3, 4 ORDER BY n DESC, 6`, staged)
	return a.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var file uint32
		var p control.ProblemCount
		if err := row.Scan(&file, &p.Class, &p.Column, &p.Rule, &p.Message, &p.Line, &p.Rows); err != nil {
			return err
		}
		details := &a.batch.Files[file].Details
		details.Problems = append(details.Problems, p)
		return nil
	})
}
