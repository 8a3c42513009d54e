package retention

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// Adopt makes archived files those of a feed whose stores were lost. One that has published
// anything is left alone. The files' keys are taken again, and their months can be restored.
func Adopt(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, files []ArchivedRows) error {
	return feeds.WithMigrated(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		if c.Snapshot().Mark > 0 || len(files) == 0 {
			return nil
		}
		var s control.Snapshot
		for _, file := range files {
			m, entry := file.Manifest, s.Archived[file.Manifest.Month]
			if m.Timezone != feed.Zone.String() {
				return message.Error("archive.other_zone", "file", m.Key, "zone", m.Timezone)
			}
			s = s.With(m.Month, control.Archived{Files: append(entry.Files, m.Key), Rows: entry.Rows + m.Rows, Through: max(entry.Through, m.Through)})
			s.Mark, s.Adopted.Rows = max(s.Mark, m.Through), s.Adopted.Rows+m.Rows
		}
		s.Vacuumed, s.Adopted.Through = s.Mark, s.Mark
		// Until all keys are in, the floor hides them.
		if err := c.Lock.SkipAttempts(ctx, control.Snapshot{Floor: s.Mark + 1}, s.Mark); err != nil {
			return err
		}
		if err := errors.Join(takeKeys(ctx, c, files), c.Sweep(ctx)); err != nil {
			return err
		}
		if err := c.Show(ctx, s); err != nil {
			return err
		}
		return c.RecoverParticipants(ctx, s)
	})
}

// takeKeys fills the key table from archived rows. Their row hashes are lost with the project's secret, so no row that comes again equals one.
func takeKeys(ctx context.Context, c *feedtx.Locked, files []ArchivedRows) error {
	if len(c.Feed.Key) == 0 || c.Feed.Model != nil {
		return nil
	}
	if feedtable.KeyIsMasked(c.Feed) {
		c.Notify("archive.key_masked")
		return nil
	}
	staged, key := c.Scratch(c.Warehouse.STG, 0, "adopted"), transform.New(c.Feed, transform.Inputs{Secrets: c.Reader.Secrets}).KeyHash()
	err := c.Warehouse.Alter(ctx, "TRUNCATE TABLE", c.Tables.Keys, "")
	columns, values := "_key, _time", key+", "+c.Tables.Time()
	if c.Lock.State.Schema.History {
		columns, values = columns+", _from, _to", values+", "+warehouse.Names(project.ValidFrom, project.ValidTo)
	}
	inserts := []string{fmt.Sprintf("INSERT INTO %s (%s, _attempt, _file, _row) SELECT %s, _attempt, _file, _row FROM %s", c.Tables.Keys, columns, values, staged)}
	if c.Feed.Surrogate != "" {
		err = errors.Join(err, c.Warehouse.Alter(ctx, "TRUNCATE TABLE", c.Tables.Surrogates, ""))
		inserts = append(inserts, fmt.Sprintf("INSERT INTO %s SELECT %s, %s FROM %s WHERE isNotNull(%[3]s)", c.Tables.Surrogates, key, warehouse.Name(c.Feed.Surrogate), staged))
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if err = errors.Join(c.Warehouse.Exec(ctx, warehouse.Drop(staged)), c.CreateLike(ctx, staged, c.Tables.Rows)); err == nil {
			err = stageArchived(ctx, c, files[i], staged)
		}
		if err == nil {
			err = c.Warehouse.Exec(ctx, inserts...)
		}
	}
	return err
}
