package feedtx

import (
	"context"
	"reflect"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Participant keeps tables that follow a feed, such as rollups. All calls come under the feed's lock.
//
// Every change, an undo too, is a new attempt. The snapshot's Rollups list the derived rows that
// count, so they are published by the same commit as the feed's own.
type Participant interface {
	// Recover brings the tables in line with the feed's definitions and its snapshot, and says what they hold.
	// It and Show go by what exists, and note there what they make or drop.
	Recover(ctx context.Context, feed *project.Feed, now control.Snapshot, existing feedtable.Catalogue) (control.Rollups, error)
	// Show brings the views over the tables in line with a snapshot that is saved.
	Show(ctx context.Context, feed *project.Feed, now control.Snapshot, existing feedtable.Catalogue) error
	// Prune drops the derived rows that a snapshot does not count, once the views show it.
	Prune(ctx context.Context, now control.Snapshot) error
	// Refill adds an archived month to the tables that lack it, from a parenthesised query for all its rows, and says what they then hold.
	Refill(ctx context.Context, feed *project.Feed, now control.Snapshot, month control.Month, rows string) (control.Rollups, error)
	// Stage writes what follows from a change, and sets the Rollups of the change's After. What no snapshot comes to list is pruned.
	// A dry run writes only scratch tables.
	Stage(ctx context.Context, change *Change) error
	// Test gives the reasons, if any, to hold a staged change. An undo or a release is not tested.
	Test(ctx context.Context, change *Change) ([]string, error)
}

// RecoverParticipants brings them in line with a snapshot, and saves what they then hold.
func (c *Locked) RecoverParticipants(ctx context.Context, now control.Snapshot) error {
	if err := c.list(ctx); err != nil {
		return err
	}
	return c.recoverParticipants(ctx, now)
}

func (c *Locked) recoverParticipants(ctx context.Context, now control.Snapshot) (err error) {
	// What follows drops what only a view that is behind would still read.
	if err := c.showParticipants(ctx); err != nil {
		return err
	}
	if !c.recalled {
		if err := c.pruneParticipants(ctx, now); err != nil {
			return err
		}
	}
	for _, participant := range c.Options.Participants {
		if now.Rollups, err = participant.Recover(ctx, c.Feed, now, c.existing); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(now.Rollups, c.Snapshot().Rollups) {
		return nil
	}
	if err := c.Save(ctx, now); err != nil {
		return err
	}
	return c.showParticipants(ctx)
}

func (c *Locked) showParticipants(ctx context.Context) error {
	for _, participant := range c.Options.Participants {
		if err := participant.Show(ctx, c.Feed, c.Snapshot(), c.existing); err != nil {
			return err
		}
	}
	return nil
}

func (c *Locked) pruneParticipants(ctx context.Context, now control.Snapshot) error {
	for _, participant := range c.Options.Participants {
		if err := participant.Prune(ctx, now); err != nil {
			return err
		}
	}
	return nil
}

// RebuildParticipants has them make their tables anew from the feed's rows.
func (m *Manager) RebuildParticipants(ctx context.Context, feed *project.Feed) error {
	return m.WithMigrated(ctx, feed, func(ctx context.Context, c *Locked) error {
		bare := c.Snapshot()
		if err := feedtable.Archived(feed, bare.Away()); err != nil {
			return message.Error("archive.rollup_would_lack", "cause", err)
		}
		bare.Rollups = nil
		return c.RecoverParticipants(ctx, bare)
	})
}
