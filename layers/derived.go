package layers

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Derived is a set of tables that follow a feed, such as rollups. All calls come under the feed's lock.
//
// Every change, an undo too, is a new attempt. The snapshot's Rollups list the derived rows that
// count, so they are published by the same commit as the feed's own.
type Derived interface {
	// Recover brings the tables in line with the feed's definitions and its snapshot, and says what they hold.
	Recover(ctx context.Context, feed *project.Feed, now control.Snapshot) (control.Rollups, error)
	// Show brings the views over the tables in line with a snapshot that is saved.
	Show(ctx context.Context, feed *project.Feed, now control.Snapshot) error
	// Refill adds an archived month to the tables that lack it, from a parenthesised query for all its rows, and says what they then hold.
	Refill(ctx context.Context, feed *project.Feed, now control.Snapshot, month control.Month, rows string) (control.Rollups, error)
	// Stage writes what follows from a change into scratch tables, says where they are to be attached,
	// and sets the Rollups of the change's After.
	Stage(ctx context.Context, change *Change) ([]Attachment, error)
	// StandIns gives queries over the feed's rows for the views that are still to be made. It alone comes without the lock.
	StandIns(ctx context.Context, feed *project.Feed, now control.Snapshot, rows string, exists func(view string) bool) []warehouse.StandIn
	// Test gives the reasons, if any, to hold a staged change. An undo or a release is not tested.
	Test(ctx context.Context, change *Change) ([]string, error)
}

// Durable has the settings of a derived table that is to survive a power cut.
const Durable = durable

func (c *custody) recoverDerived(ctx context.Context, now control.Snapshot) (err error) {
	// Recover drops what only a view that is behind would still read.
	if err := c.showDerived(ctx); err != nil {
		return err
	}
	for _, derived := range c.options.Derived {
		if now.Rollups, err = derived.Recover(ctx, c.feed, now); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(now.Rollups, c.snapshot().Rollups) {
		return nil
	}
	if err := c.save(ctx, now); err != nil {
		return err
	}
	return c.showDerived(ctx)
}

// Rederive makes the feed's derived tables anew from its rows.
func (l *Loader) Rederive(ctx context.Context, feed *project.Feed) error {
	return l.withMigrated(ctx, feed, func(ctx context.Context, c *custody) error {
		if err := c.refuseArchived(anyMonth); err != nil {
			return fmt.Errorf("a new rollup would lack months that the present one has: %w", err)
		}
		bare := c.snapshot()
		bare.Rollups = nil
		return c.recoverDerived(ctx, bare)
	})
}

// stageDerived lets derived tables follow a change, and gives their reasons to hold it.
func (a *attempt) stageDerived(ctx context.Context, change *Change, test bool) (reasons []string, err error) {
	for _, derived := range a.options.Derived {
		attachments, err := derived.Stage(ctx, change)
		if err != nil {
			return nil, err
		}
		a.after.Rollups = change.After.Rollups
		a.attachments = append(a.attachments, attachments...)
		if test {
			failures, err := derived.Test(ctx, change)
			if err != nil {
				return nil, err
			}
			reasons = slices.Concat(reasons, failures)
		}
	}
	return reasons, nil
}
