package kpi

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// maintainer is the feedtx.Participant that keeps a feed's rollups, and tests its batches.
type maintainer struct{ *Engine }

func rollupPrefix(feed *project.Feed) string { return feed.Name + "@rollup_" }

// Recover builds the rollups that are missing, and drops all tables that do not count.
func (k maintainer) Recover(ctx context.Context, feed *project.Feed, now control.Snapshot, existing feedtable.Catalogue) (_ control.Rollups, err error) {
	plans := k.rolledUpOf(feed)
	if len(plans) == 0 && len(now.Rollups) == 0 {
		return nil, nil
	}
	counting := map[string]bool{}
	v := view{rows: feedtable.Of(k.warehouse.Databases, feed).RowsAt(now), snapshot: now, dw: k.warehouse.DW}
	var rollups control.Rollups
	announced := ""
	for _, p := range plans {
		if _, shared := rollups[p.digest]; shared || p.digest == "" {
			continue
		}
		rollup, found := v.rollup(p)
		if _, exists := existing[k.tableOf(rollup)]; found && exists {
			rollup, err = k.refill(ctx, p, v, rollup)
		} else if err = p.check(ctx, k.Engine, p.stored); err == nil {
			if announced != p.Name {
				announced = p.Name
				k.announceBuild(p, now)
			}
			rollup, err = k.build(ctx, p, v)
		}
		if err != nil {
			return nil, message.Error("kpi.rollup_failed", "kpi", p.Name, "cause", err)
		}
		if rollups == nil {
			rollups = control.Rollups{}
		}
		rollups[p.digest], counting[rollup.Table], existing[k.tableOf(rollup)] = rollup, true, ""
	}
	for table := range existing {
		if table.Database != k.warehouse.DW || !strings.HasPrefix(table.Name, rollupPrefix(feed)) || counting[table.Name] {
			continue
		}
		delete(existing, table)
		if err := k.warehouse.Exec(ctx, fmt.Sprintf("DROP TABLE IF EXISTS %s SETTINGS max_table_size_to_drop = 0", table)); err != nil {
			return nil, err
		}
	}
	return rollups, nil
}

func (k maintainer) tableOf(rollup control.Rollup) warehouse.Table {
	return warehouse.Table{Database: k.warehouse.DW, Name: rollup.Table}
}

// Prune drops the layers that do not count. Each is a partition, named MONTH-ATTEMPT.
func (k maintainer) Prune(ctx context.Context, now control.Snapshot) error {
	for _, rollup := range now.Rollups {
		partitions, err := k.warehouse.Strings(ctx, fmt.Sprintf("SELECT DISTINCT partition_id FROM system.parts WHERE database = %s AND table = %s AND active",
			warehouse.Text(k.warehouse.DW), warehouse.Text(rollup.Table)))
		if err == nil {
			err = k.dropRetired(ctx, rollup, partitions)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k maintainer) dropRetired(ctx context.Context, rollup control.Rollup, partitions []string) error {
	live := map[string]bool{}
	for month, stack := range rollup.Months {
		for _, layer := range stack {
			live[fmt.Sprintf("%d-%d", month, layer.Attempt)] = true
		}
	}
	retired, err := k.unread(ctx, slices.DeleteFunc(partitions, func(partition string) bool { return live[partition] }))
	if err != nil || len(retired) == 0 {
		return err
	}
	return k.warehouse.Exec(ctx, fmt.Sprintf("ALTER TABLE %s %s", k.tableOf(rollup),
		listEach(retired, func(partition string) string { return "DROP PARTITION ID " + warehouse.Text(partition) })))
}

func (k maintainer) announceBuild(p *plan, now control.Snapshot) {
	if away := now.Away(); len(away) > 0 {
		k.notify(message.Text("kpi.lacks_months", "kpi", p.Name, "cause", feedtable.Archived(p.Feed, away)))
	}
	if now.Mark > 0 {
		k.notify(message.Text("kpi.building_rollup", "feed", p.Feed.Name, "kpi", p.Name))
	}
}

// build fills a table of a name that was never used, so that no reader can meet it half built.
func (k maintainer) build(ctx context.Context, p *plan, v view) (control.Rollup, error) {
	name := rollupPrefix(p.Feed) + strings.ToLower(rand.Text()[:10])
	rollup := control.Rollup{Table: name, Floor: v.snapshot.Floor, Months: map[int][]control.Layer{}, Lacks: v.snapshot.Away()}
	if len(rollup.Lacks) == 0 {
		rollup.Lacks = nil
	}
	table := warehouse.Table{Database: k.warehouse.DW, Name: name}
	err := k.warehouse.Exec(ctx, fmt.Sprintf("CREATE TABLE %s %s AS (%s) COMMENT %s", table, rollupDefinition,
		p.layer(v.snapshot.Mark, p.dayCells(v.rows, p.dimensionNames())), warehouse.Text("KPI "+p.Name)))
	if err != nil {
		return rollup, err
	}
	query := fmt.Sprintf("SELECT toInt64(_month), toInt64(sum(%s)) FROM %s WHERE _monthly GROUP BY _month", p.rows.column, table)
	return rollup, k.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var month, rows int64
		err := row.Scan(&month, &rows)
		rollup.Months[int(month)] = []control.Layer{{Attempt: v.snapshot.Mark, Rows: rows}}
		return err
	})
}
