package layers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// ErrRepeated means that head office has had a shipment, or one that took its place.
var ErrRepeated = errors.New("it has been applied already")

// Receive applies a branch's shipment, all or nothing, if it is the next in its series. Nothing is judged again.
// eachChunk must call take with whole rows of a part, a few megabytes at a time. A shipment without rows makes no batch.
func (l *Loader) Receive(ctx context.Context, feed *project.Feed, s *Shipment,
	eachChunk func(take func(part string, rows []byte) error) error,
) (batch *control.Batch, err error) {
	err = l.withMigrated(ctx, feed, func(ctx context.Context, c *custody) error {
		after := c.snapshot()
		if err := s.follows(after.Received[s.Branch]); err != nil {
			return err
		} else if err := errors.Join(c.refuseForeign(s), c.refuseLacking(ctx, s)); err != nil {
			return err
		}
		received := map[string]control.Link{}
		maps.Copy(received, after.Received)
		received[s.Branch], after.Received = s.Link, received
		if len(s.Parts) == 0 && !s.Anew {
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

// refuseGathered keeps head office's rows the branches' own. Only their rejects may be dismissed here.
func (c *custody) refuseGathered(batch *control.Batch) error {
	if !c.feed.Gathered() || c.receiving || batch != nil && batch.Kind == control.KindDismiss {
		return nil
	}
	return project.UsageError(c.feed.Name + " is gathered from the branches; make the change there, and the next bundle brings it")
}

// refuseLacking fails for the start of a series that leaves out archived months which head office has never had.
func (c *custody) refuseLacking(ctx context.Context, s *Shipment) error {
	if s.Sequence > 1 || len(s.Away) == 0 {
		return nil
	}
	var had []uint32
	query := fmt.Sprintf("SELECT groupUniqArray(toYYYYMM(_time)) FROM (%s) WHERE _hash = %s", c.liveKeys(c.snapshot()), s.owner())
	if err := c.warehouse.One(ctx, query, &had); err != nil {
		return err
	}
	months := slices.DeleteFunc(slices.Clone(s.Away), func(m control.Month) bool { return slices.Contains(had, uint32(m)) })
	if lacking := Archived(c.feed, months); lacking != nil {
		return fmt.Errorf("head office would lack some months: at the branch, %w; then run `decant branch ship --anew` there", lacking)
	}
	return nil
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
		case field.Mask.Kind != s.Fields[at].Mask.Kind:
			return "", fmt.Errorf("the branch has %q with `mask: %s`, and head office does not; give both the same mask", field.Name, s.Fields[at].Mask.Kind)
		default:
			values = append(values, warehouse.Name(field.Name))
		}
	}
	if c.feed.Time == "" {
		values = append(values, loadedAt)
	}
	return strings.Join(values, ", "), nil
}
