package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// reception is an attempt that applies a shipment. The key table finds a row by where the branch has it:
// _key is made of the branch and that place, and _hash of the branch alone.
type reception struct {
	*attempt
	*Shipment
}

func (r reception) part(name string) warehouse.Table {
	return r.scratch(r.warehouse.ODS, "shipped-"+name)
}

func (r reception) identity() string {
	return fmt.Sprintf("reinterpretAsUInt128(sipHash128ReferenceKeyed(%s, %s, _attempt, _row))", r.hashKey(hashOfKey), warehouse.Text(r.Branch))
}

func (s *Shipment) owner() string { return fmt.Sprintf("sipHash64(%s)", warehouse.Text(s.Branch)) }

// listed is SQL that tells whether a _key is that of a row of a part.
func (r reception) listed(part string) string {
	return fmt.Sprintf("(toUInt64(_key) IN (SELECT toUInt64(%[1]s) FROM %[2]s) AND _key IN (SELECT %[1]s FROM %[2]s))", r.identity(), r.part(part))
}

func (r reception) unload(ctx context.Context, eachChunk func(take func(part string, rows []byte) error) error) error {
	for _, part := range []string{shippedRows, shippedRemoved, shippedRejects, shippedClosed} {
		if _, definitions := r.columns(part, r.feed.Zone); r.Parts[part] > 0 || part == shippedRows {
			if err := r.warehouse.Exec(ctx, createHeap(r.part(part), definitions...)); err != nil {
				return err
			}
		}
	}
	return eachChunk(func(part string, rows []byte) error {
		names, _ := r.columns(part, r.feed.Zone)
		return r.warehouse.CopyIn(ctx, r.part(part), names, rows)
	})
}

func (r reception) stageParts(ctx context.Context, values string) error {
	// A null in a column that head office requires must fail, and not become a zero.
	ctx = warehouse.With(ctx, warehouse.Settings{"insert_null_as_default": "0"})
	rows, err := r.stage(ctx, r.rows)
	if err == nil {
		err = r.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, 0, _number FROM %s", rows, r.storedColumns(), values, r.number, r.part(shippedRows)))
	}
	if err != nil {
		return err
	}
	queries := map[warehouse.Table]string{
		r.keys: fmt.Sprintf("SELECT %s, %s, %s, %d, 0, _number, 0, 0, 0 FROM %s", r.identity(), r.owner(), r.time(), r.number, r.part(shippedRows)),
	}
	if r.Parts[shippedRejects] > 0 {
		queries[r.rejects] = fmt.Sprintf(`SELECT %s, %d, 0, _number, %[2]d, 0, _number, concat('%[3]d-', toString(_number + 1)), %[3]d, concat(%[4]s, ': ', source),
			line, class, problems, mapFilter((_name, _text) -> _name != '%[5]s', shown), mapUpdate(found, map('%[5]s', %[4]s)), masks, row_time, %[6]s, NULL, loaded_at FROM %s`,
			warehouse.Text(r.feed.Name), r.number, r.batch.ID, warehouse.Text(r.Branch), project.BranchColumn, r.identity(), r.part(shippedRejects))
	}
	removed, closed := r.listed(shippedRemoved), r.listed(shippedClosed)
	if r.Anew {
		removed = fmt.Sprintf("_hash = %s AND (NOT %s OR %s)", r.owner(), inMonths("_time", r.Away...), r.listed(shippedRows))
		closed = fmt.Sprintf("found['%s'] = %s", project.BranchColumn, warehouse.Text(r.Branch))
	}
	if r.Anew || r.Parts[shippedRemoved] > 0 {
		queries[r.tombstones] = fmt.Sprintf("SELECT _time, _attempt, _row, %d, 0 FROM (%s AND %s)", r.number, r.liveKeys(r.before), removed)
	}
	for target, query := range queries {
		if err := r.stageFrom(ctx, target, query); err != nil {
			return err
		}
	}
	if !r.Anew && r.Parts[shippedClosed] == 0 {
		return nil
	}
	return r.closeRejects(ctx, stateSuperseded, "it is no longer open at its branch", "0", r.openRejects(r.before)+" AND "+closed)
}

// balance holds what the tables have against what the branch counted, and lets the derived tables follow.
func (r reception) balance(ctx context.Context) error {
	c := control.Counts{Read: r.Parts[shippedRows] + r.Parts[shippedRejects]}
	parts := []string{fmt.Sprintf("SELECT 'loaded', count() FROM %s", r.staged[r.rows])}
	for target, query := range map[warehouse.Table]string{
		r.rejects: "SELECT toString(class), count() FROM %s GROUP BY class", r.tombstones: "SELECT 'ended', count() FROM %s",
	} {
		if staged, ok := r.staged[target]; ok {
			parts = append(parts, fmt.Sprintf(query, staged))
		}
	}
	err := r.warehouse.Each(ctx, strings.Join(parts, " UNION ALL "), nil, func(row warehouse.Row) error {
		var fate string
		var rows uint64
		err := row.Scan(&fate, &rows)
		c = c.Plus(countsOf(fate, int64(rows)))
		return err
	})
	switch {
	case err != nil:
		return err
	case c.Read != c.Explained() || c.Loaded != r.Parts[shippedRows]:
		return fmt.Errorf("the branch counted %d rows, and %d are explained", c.Read, c.Explained())
	case !r.Anew && c.Deleted != r.Parts[shippedRemoved]:
		return fmt.Errorf("the branch removed %d rows, and head office has %d of them; run `decant branch ship --anew` there", r.Parts[shippedRemoved], c.Deleted)
	}
	r.batch.Counts, r.batch.Files[0].Counts, r.after.Tombstones = c, c, r.before.Tombstones || c.Deleted > 0
	if _, err := r.archivedRows(ctx); err != nil {
		return err
	}
	if err := r.countProblems(ctx); err != nil {
		return err
	}
	_, err = r.stageDerived(ctx, r.change(), false)
	return err
}
