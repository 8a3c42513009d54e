package layers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// ErrRepeated means that head office has had a shipment, or one that took its place.
var ErrRepeated = errors.New("it has been applied already")

// Receive applies a branch's shipment, all or nothing, if it is the next in its series. Nothing is judged again.
// eachChunk must call take with whole rows of a part, a few megabytes at a time. A shipment without rows makes no batch.
func (l *Loader) Receive(ctx context.Context, feed *project.Feed, s *Shipment,
	eachChunk func(take func(part string, rows []byte) error) error,
) (batch *control.Batch, err error) {
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		after := c.snapshot()
		if err := s.follows(after.Received[s.Branch]); err != nil {
			return err
		}
		received := map[string]control.Link{}
		maps.Copy(received, after.Received)
		if received[s.Branch], after.Received = s.Link, received; len(s.Parts) == 0 && !s.Anew {
			return c.save(ctx, after)
		}
		values, err := c.valuesFrom(s)
		if err != nil {
			return err
		}
		c.receiving = true
		batch = c.newBatch(control.KindLoad, &plan{dictionaries: map[string]uint32{}}, []*control.File{{Name: fmt.Sprintf("%s, bundle %d", s.Branch, s.Sequence)}})
		batch.Mode = project.Append
		return c.transact(ctx, batch, func(a *attempt) error {
			a.after.Received, a.lenient = received, true
			r := reception{a, s}
			if err := a.step(ctx, "read", func(ctx context.Context) error { return r.unload(ctx, eachChunk) }); err != nil {
				return err
			}
			if err := a.step(ctx, "stage", func(ctx context.Context) error { return r.stageParts(ctx, values) }); err != nil {
				return err
			}
			if err := a.step(ctx, "gate", r.balance); err != nil {
				return err
			}
			return a.publish(ctx, control.Commit{Batch: batch})
		})
	})
	if err != nil {
		return nil, err
	}
	return batch, nil
}

// follows is nil for the shipment that comes after the last one applied.
func (s *Shipment) follows(last control.Link) error {
	const waits = "it waits for bundle %d; if that was lost, run `decant branch ship --again` at the branch"
	same, newer := s.Series == last.Series, s.Series > last.Series
	switch {
	case s.Packed < last.Series, same && s.Packed == last.Packed, same && s.Packed < last.Packed && s.Sequence < last.Sequence:
		return ErrRepeated
	case newer && s.Sequence > 1:
		return fmt.Errorf(waits, 1)
	case same && s.Sequence > last.Sequence+1:
		return fmt.Errorf(waits, last.Sequence+1)
	case newer && (s.Anew || last.Sequence == 0), same && s.Previous == last.Packed:
		return nil
	}
	return fmt.Errorf("it does not continue bundle %d, as after the branch was restored from a backup; "+
		"once the branch has all its rows again, run `decant branch ship --anew` there", last.Sequence)
}

// refuseGathered keeps head office's rows the branches' own. Only their rejects may be dismissed here.
func (c *custody) refuseGathered(batch *control.Batch) error {
	if !c.feed.Gathered() || c.receiving || batch != nil && batch.Kind == control.KindDismiss {
		return nil
	}
	return project.UsageError(c.feed.Name + " is gathered from the branches; make the change there, and the next bundle brings it")
}

// valuesFrom is SQL for DW's columns, from those of a shipment. It refuses what would lose a value.
func (c *custody) valuesFrom(s *Shipment) (string, error) {
	if ours := TimeField(c.feed).Name; s.Time != ours {
		return "", fmt.Errorf("the branch dates its rows by %q, and head office by %q", s.Time, ours)
	}
	if s.Anew && len(s.Away) > 0 && s.Timezone != c.feed.Zone.String() {
		return "", fmt.Errorf("the branch has archived months of the time zone %s; restore them there, and ship anew", s.Timezone)
	}
	for _, theirs := range s.Fields {
		if _, err := c.feed.Field(theirs.Name); err != nil && theirs.Name != s.Time || theirs.Name == project.BranchColumn {
			return "", fmt.Errorf("the branch has a column %q, for which head office's feed has no place", theirs.Name)
		}
	}
	var values []string
	for _, field := range c.feed.Fields {
		switch at := slices.IndexFunc(s.Fields, func(theirs project.Field) bool { return theirs.Name == field.Name }); {
		case field.Name == project.BranchColumn:
			values = append(values, warehouse.Text(s.Branch))
		case at < 0 && field.Required:
			return "", fmt.Errorf("the branch lacks the column %q, which head office requires", field.Name)
		case at < 0:
			values = append(values, "NULL")
		case !holds(field, &s.Fields[at]):
			return "", fmt.Errorf("the branch has %q as %s, which head office's %s cannot hold", field.Name, s.Fields[at].TypeText(), field.TypeText())
		case field.Masked() && !s.Fields[at].Masked():
			return "", fmt.Errorf("the branch has %q in clear, and head office masks it; mask it at the branch, and ship anew", field.Name)
		default:
			values = append(values, warehouse.Name(field.Name))
		}
	}
	if c.feed.Time == "" {
		values = append(values, loadedAt)
	}
	return strings.Join(values, ", "), nil
}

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

func (r reception) owner() string { return fmt.Sprintf("sipHash64(%s)", warehouse.Text(r.Branch)) }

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
