package shipment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Receive applies a branch's shipment, all or nothing, if it is the next in its series. Nothing is judged again.
// eachChunk must call take with whole rows of a part, a few megabytes at a time. A shipment without rows makes no batch,
// and neither does one that is repeated: head office has had it, or one that took its place.
func Receive(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, s *Shipment,
	eachChunk func(take func(part string, rows []byte) error) error,
) (batch *control.Batch, repeated bool, err error) {
	err = feeds.WithMigrated(ctx, feed, func(ctx context.Context, c *feedtx.Locked) (err error) {
		after := c.Snapshot()
		if repeated, err = s.follows(after.Received[s.Branch]); err != nil || repeated {
			return err
		} else if err := errors.Join(refuseForeign(c, s), refuseLacking(ctx, c, s)); err != nil {
			return err
		}
		received := map[string]control.Link{}
		maps.Copy(received, after.Received)
		received[s.Branch], after.Received = s.Link, received
		if len(s.Parts) == 0 && !s.Anew {
			return c.Save(ctx, after)
		}
		values, err := valuesFrom(c, s)
		if err != nil {
			return err
		}
		batch = c.NewBatch(control.KindLoad, project.Append, &control.File{Name: fmt.Sprintf("%s, bundle %d", s.Branch, s.Sequence)})
		return c.Transact(ctx, batch, func(tx *feedtx.Tx) error {
			tx.After.Received = received
			r := reception{tx, s}
			if err := tx.Step(ctx, "read", func(ctx context.Context) error { return r.unload(ctx, eachChunk) }); err != nil {
				return err
			}
			if err := tx.Step(ctx, "stage", func(ctx context.Context) error { return r.stageParts(ctx, values) }); err != nil {
				return err
			}
			if err := tx.Step(ctx, "gate", r.balance); err != nil {
				return err
			}
			return tx.Commit(ctx, control.Commit{})
		})
	})
	if err != nil {
		return nil, false, err
	}
	return batch, repeated, nil
}

// refuseLacking fails for the start of a series that leaves out archived months which head office has never had.
func refuseLacking(ctx context.Context, c *feedtx.Locked, s *Shipment) error {
	if s.Sequence > 1 || len(s.Away) == 0 {
		return nil
	}
	var had []uint32
	query := fmt.Sprintf("SELECT groupUniqArray(toYYYYMM(_time)) FROM (%s) WHERE _hash = %s", c.Tables.LiveKeys(c.Snapshot()), s.owner())
	if err := c.Warehouse.One(ctx, query, &had); err != nil {
		return err
	}
	months := slices.DeleteFunc(slices.Clone(s.Away), func(m control.Month) bool { return slices.Contains(had, uint32(m)) })
	if lacking := feedtable.Archived(c.Feed, months); lacking != nil {
		return message.Error("bundle.months_missing", "cause", lacking)
	}
	return nil
}

// valuesFrom is SQL for DW's columns, from those of a shipment. It refuses what would lose a value.
func valuesFrom(c *feedtx.Locked, s *Shipment) (string, error) {
	if ours := feedtable.TimeField(c.Feed).Name; s.Time != ours {
		return "", message.Error("bundle.other_time", "theirs", s.Time, "ours", ours)
	}
	if s.Anew && len(s.Away) > 0 && s.Timezone != c.Feed.Zone.String() {
		return "", message.Error("bundle.other_zone", "zone", s.Timezone)
	}
	for _, theirs := range s.Fields {
		if _, err := c.Feed.Field(theirs.Name); err != nil && theirs.Name != s.Time || theirs.Name == project.BranchColumn {
			return "", message.Error("bundle.column_extra", "column", theirs.Name)
		}
	}
	var values []string
	for _, field := range c.Feed.Fields {
		switch at := slices.IndexFunc(s.Fields, func(theirs project.Field) bool { return theirs.Name == field.Name }); {
		case field.Name == project.BranchColumn:
			values = append(values, warehouse.Text(s.Branch))
		case at < 0 && field.Required:
			return "", message.Error("bundle.column_missing", "column", field.Name)
		case at < 0:
			values = append(values, "NULL")
		case !feedtable.Holds(field, &s.Fields[at]):
			return "", message.Error("bundle.type_too_narrow", "column", field.Name, "theirs", s.Fields[at].TypeText(), "ours", field.TypeText())
		case field.Masked() && !s.Fields[at].Masked():
			return "", message.Error("bundle.column_in_clear", "column", field.Name)
		case field.Mask.Kind != s.Fields[at].Mask.Kind:
			return "", message.Error("bundle.other_mask", "column", field.Name, "mask", s.Fields[at].Mask.Kind)
		default:
			values = append(values, warehouse.Name(field.Name))
		}
	}
	if c.Feed.Time == "" {
		values = append(values, feedtable.LoadedAt)
	}
	return strings.Join(values, ", "), nil
}

// refuseForeign keeps hashes of two keys out of one feed.
func refuseForeign(c *feedtx.Locked, s *Shipment) error {
	if c.Reader.Secrets.Foreign(c.Feed, s.Link) {
		return message.Error("mask.other_key", "advice", feedtable.Rehash)
	} else if s.Anew && len(s.Away) > 0 && c.Reader.Secrets.Foreign(c.Feed, c.Snapshot().Received[s.Branch]) {
		return message.Error("mask.archived_other_key")
	}
	return nil
}
