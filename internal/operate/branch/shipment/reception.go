package shipment

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// reception is an attempt that applies a shipment. The key table finds a row by where the branch has it:
// _key is made of the branch and that place, and _hash of the branch alone.
type reception struct {
	tx *feedtx.Tx
	s  *Shipment
}

func (r reception) part(name string) warehouse.Table {
	return r.tx.Scratch(r.tx.Warehouse.ODS, "shipped-"+name)
}

func (r reception) identity() string {
	return fmt.Sprintf("reinterpretAsUInt128(sipHash128ReferenceKeyed(%s, %s, _attempt, _row))", r.tx.Locked.Reader.Secrets.HashKey(feedtable.HashOfKey), warehouse.Text(r.s.Branch))
}

func (s *Shipment) owner() string { return fmt.Sprintf("sipHash64(%s)", warehouse.Text(s.Branch)) }

// among is SQL that tells whether a _key is that of a row of a part.
func (r reception) among(part string) string {
	return fmt.Sprintf("(toUInt64(_key) IN (SELECT toUInt64(%[1]s) FROM %[2]s) AND _key IN (SELECT %[1]s FROM %[2]s))", r.identity(), r.part(part))
}

func (r reception) unload(ctx context.Context, eachChunk func(take func(part string, rows []byte) error) error) error {
	for _, part := range []string{shippedRows, shippedRemoved, shippedRejects, shippedClosed} {
		_, definitions := r.s.columns(part, r.tx.Feed.Zone)
		if r.s.Parts[part] > 0 || part == shippedRows {
			if err := r.tx.Warehouse.Exec(ctx, feedtable.CreateHeap(r.part(part), definitions...)); err != nil {
				return err
			}
		}
	}
	return eachChunk(func(part string, rows []byte) error {
		names, _ := r.s.columns(part, r.tx.Feed.Zone)
		return r.tx.Warehouse.CopyIn(ctx, r.part(part), names, rows)
	})
}

func (r reception) stageParts(ctx context.Context, values string) error {
	// A null in a column that head office requires must fail, and not become a zero.
	ctx = warehouse.With(ctx, warehouse.Settings{"insert_null_as_default": "0"})
	rows, err := r.tx.Stage(ctx, r.tx.Tables.Rows)
	if err == nil {
		err = r.tx.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, 0, _number FROM %s", rows, r.tx.Tables.StoredColumns(), values, r.tx.Number, r.part(shippedRows)))
	}
	if err != nil {
		return err
	}
	r.tx.StageKeys(fmt.Sprintf("SELECT %s, %s, %s, %d, 0, _number, 0, 0, 0 FROM %s", r.identity(), r.s.owner(), r.tx.Tables.Time(), r.tx.Number, r.part(shippedRows)))
	queries := map[warehouse.Table]string{}
	if r.s.Parts[shippedRejects] > 0 {
		messages := "[]"
		if r.s.Messages {
			messages = "messages"
		}
		queries[r.tx.Tables.Rejects] = fmt.Sprintf(`SELECT %s, %d, 0, _number, %[2]d, 0, _number, concat('%[3]d-', toString(_number + 1)), %[3]d, concat(%[4]s, ': ', source),
			line, class, problems, mapFilter((_name, _text) -> _name != '%[5]s', shown), mapUpdate(found, map('%[5]s', %[4]s)), masks, row_time, %[6]s, NULL, loaded_at, %s FROM %s`,
			warehouse.Text(r.tx.Feed.Name), r.tx.Number, r.tx.Batch.ID, warehouse.Text(r.s.Branch), project.BranchColumn, r.identity(), messages, r.part(shippedRejects))
	}
	removed, closed := r.among(shippedRemoved), r.among(shippedClosed)
	if r.s.Anew {
		removed = fmt.Sprintf("_hash = %s AND (NOT %s OR %s)", r.s.owner(), feedtable.InMonths("_time", r.s.Away...), r.among(shippedRows))
		closed = fmt.Sprintf("found['%s'] = %s", project.BranchColumn, warehouse.Text(r.s.Branch))
	}
	if r.s.Anew || r.s.Parts[shippedRemoved] > 0 {
		queries[r.tx.Tables.Tombstones] = fmt.Sprintf("SELECT _time, _attempt, _row, %d, 0 FROM (%s AND %s)", r.tx.Number, r.tx.Tables.LiveKeys(r.tx.Before), removed)
	}
	for target, query := range queries {
		if err := r.tx.StageFrom(ctx, target, query); err != nil {
			return err
		}
	}
	if !r.s.Anew && r.s.Parts[shippedClosed] == 0 {
		return nil
	}
	return r.tx.CloseRejects(ctx, feedtable.StateSuperseded, message.Text("reject.closed_at_branch"), "0", r.tx.Tables.OpenRejects(r.tx.Before)+" AND "+closed)
}

// balance holds what the tables have against what the branch counted, and lets the participants follow.
func (r reception) balance(ctx context.Context) error {
	c := control.Counts{Read: r.s.Parts[shippedRows] + r.s.Parts[shippedRejects]}
	parts := []string{fmt.Sprintf("SELECT 'loaded', count() FROM %s", r.tx.Staged[r.tx.Tables.Rows])}
	for target, query := range map[warehouse.Table]string{
		r.tx.Tables.Rejects: "SELECT toString(class), count() FROM %s GROUP BY class", r.tx.Tables.Tombstones: "SELECT 'ended', count() FROM %s",
	} {
		if staged, ok := r.tx.Staged[target]; ok {
			parts = append(parts, fmt.Sprintf(query, staged))
		}
	}
	err := r.tx.Warehouse.Each(ctx, strings.Join(parts, " UNION ALL "), nil, func(row warehouse.Row) error {
		var fate string
		var rows uint64
		err := row.Scan(&fate, &rows)
		c = c.Plus(feedtable.CountsOf(fate, int64(rows)))
		return err
	})
	switch {
	case err != nil:
		return err
	case c.Read != c.Explained() || c.Loaded != r.s.Parts[shippedRows]:
		return message.Error("bundle.unbalanced", "counted", c.Read, "explained", c.Explained())
	case !r.s.Anew && c.Deleted != r.s.Parts[shippedRemoved]:
		return message.Error("bundle.removed_count_differs", "removed", r.s.Parts[shippedRemoved], "found", c.Deleted)
	}
	r.tx.Batch.Counts, r.tx.Batch.Files[0].Counts, r.tx.After.Tombstones = c, c, r.tx.Before.Tombstones || c.Deleted > 0
	if refusal, err := r.tx.RefuseArchived(ctx); err != nil || refusal != nil {
		return cmp.Or(err, refusal)
	}
	if err := r.tx.CountProblems(ctx); err != nil {
		return err
	}
	_, err = r.tx.Prepare(ctx, r.tx.Change(), false)
	return err
}
