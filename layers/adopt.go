package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Adopt makes archived files those of a feed whose stores were lost. One that has published
// anything is left alone. The files' keys are taken again, and their months can be restored.
func (l *Loader) Adopt(ctx context.Context, feed *project.Feed, files []ArchivedRows) error {
	return l.withMigrated(ctx, feed, func(ctx context.Context, c *custody) error {
		if c.snapshot().Mark > 0 || len(files) == 0 {
			return nil
		}
		var s control.Snapshot
		for _, file := range files {
			m, entry := file.Manifest, s.Archived[file.Manifest.Month]
			if m.Timezone != feed.Zone.String() {
				return fmt.Errorf("%s was written in the time zone %s; set `timezone` to that", m.Key, m.Timezone)
			}
			s = s.With(m.Month, control.Archived{Files: append(entry.Files, m.Key), Rows: entry.Rows + m.Rows, Through: max(entry.Through, m.Through)})
			s.Mark, s.Adopted.Rows = max(s.Mark, m.Through), s.Adopted.Rows+m.Rows
		}
		s.Settled, s.Adopted.Through = s.Mark, s.Mark
		// Until all keys are in, the floor hides them.
		if err := c.lock.SkipAttempts(ctx, control.Snapshot{Floor: s.Mark + 1}, s.Mark); err != nil {
			return err
		}
		if err := errors.Join(c.takeKeys(ctx, files), c.sweep(ctx)); err != nil {
			return err
		}
		if err := c.show(ctx, s); err != nil {
			return err
		}
		return c.recoverDerived(ctx, s)
	})
}

// takeKeys fills the key table from archived rows. Their row hashes are lost with the project's secret, so no row that comes again equals one.
func (c *custody) takeKeys(ctx context.Context, files []ArchivedRows) error {
	if len(c.feed.Key) == 0 {
		return nil
	}
	if keyIsMasked(c.feed) {
		c.notify(c.feed, "its key is masked, so the archive cannot tell which keys are taken; do not load the archived months' sources again")
		return nil
	}
	staged, key := c.inSTG("adopted"), (&plan{Loader: c.Loader, feed: c.feed}).keyHash()
	err := c.warehouse.Alter(ctx, "TRUNCATE TABLE", c.keys, "")
	inserts := []string{fmt.Sprintf("INSERT INTO %s (_key, _time, _attempt, _file, _row) SELECT %s, %s, _attempt, _file, _row FROM %s", c.keys, key, c.time(), staged)}
	if c.feed.Surrogate != "" {
		err = errors.Join(err, c.warehouse.Alter(ctx, "TRUNCATE TABLE", c.surrogates, ""))
		inserts = append(inserts, fmt.Sprintf("INSERT INTO %s SELECT %s, %s FROM %s WHERE isNotNull(%[3]s)", c.surrogates, key, warehouse.Name(c.feed.Surrogate), staged))
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if err = errors.Join(c.warehouse.Exec(ctx, warehouse.Drop(staged)), c.createLike(ctx, staged, c.rows)); err == nil {
			err = c.stageArchived(ctx, files[i], staged)
		}
		if err == nil {
			err = c.warehouse.Exec(ctx, inserts...)
		}
	}
	return err
}
