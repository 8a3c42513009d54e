package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// Drop is the statement that drops tables of any size, and returns when they are gone.
func Drop(tables ...Table) string {
	return fmt.Sprintf("DROP TABLE IF EXISTS %s SYNC SETTINGS max_table_size_to_drop = 0", List(tables, Table.String))
}

// Alter runs a statement where a table's rows are. The table's name goes between the two halves, which may name no other table.
func (c *Client) Alter(ctx context.Context, before string, table Table, after string) error {
	local, err := c.Local(ctx, table)
	statement := fmt.Sprintf("%s %s %s", before, local, after)
	if err != nil {
		return err
	} else if local == table {
		return c.Exec(ctx, statement)
	}
	return c.onNodes(With(ctx, Settings{"alter_sync": "2"}), true, func(n member) error { return n.Exec(ctx, statement) })
}

// AddColumn can be repeated.
func (c *Client) AddColumn(ctx context.Context, table Table, definition string) error {
	add := "ADD COLUMN IF NOT EXISTS " + definition
	if err := c.Alter(ctx, "ALTER TABLE", table, add); err != nil || !c.Sharded() {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf("ALTER TABLE %s %s", table, add))
}

// CreateLike makes an empty MergeTree on the coordinator, with the layout of another table and these settings.
func (c *Client) CreateLike(ctx context.Context, table, like Table, settings string) error {
	local, err := c.Local(ctx, like)
	if err != nil {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf("CREATE TABLE %s AS %s ENGINE = MergeTree SETTINGS %s", table, local, settings))
}

// Attach adds all rows of a table to one like it: by linking its parts or, where either is sharded, by copying. It is not atomic.
func (c *Client) Attach(ctx context.Context, from, to Table) error {
	for _, table := range []Table{from, to} {
		if local, err := c.Local(ctx, table); err != nil {
			return err
		} else if local != table {
			return c.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", to, from))
		}
	}
	return c.Exec(ctx, fmt.Sprintf("ALTER TABLE %s ATTACH PARTITION ALL FROM %s", to, from))
}

// Erase rewrites the parts that have rows which meet a condition, where a plain DELETE would only mask them.
// The rows of a sharded table must be told apart by _attempt and _row.
func (c *Client) Erase(ctx context.Context, table Table, condition string) error {
	matching := fmt.Sprintf("%s WHERE %s", table, condition)
	local, err := c.Local(ctx, table)
	if err != nil {
		return err
	} else if rows, err := c.Count(ctx, matching); err != nil || rows == 0 {
		return err
	}
	const erase = "DELETE WHERE %s SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1"
	if local == table {
		return c.Alter(ctx, "ALTER TABLE", table, fmt.Sprintf(erase, condition))
	}
	// The condition may read tables that only the coordinator has, so each shard is sent the list of its own rows.
	nodes, err := c.nodes(ctx)
	if err != nil {
		return err
	}
	slot, key := uint32(0), "CASE _from"
	for _, n := range nodes {
		if n.replica == 1 {
			slot, key = slot+n.weight, key+fmt.Sprintf(" WHEN %d THEN %d", n.shard, slot)
		}
	}
	owner, _, _ := strings.Cut(table.Name, "@")
	list := Table{c.DW, owner + "@0@doomed"}
	err = c.Exec(ctx, Drop(list))
	if err == nil {
		err = c.CreateSharded(ctx, list, owner, "(_attempt UInt32, _row UInt64, _from UInt32) ENGINE = MergeTree ORDER BY tuple()", "toUInt32("+key+" ELSE 0 END)", "")
	}
	if err == nil {
		err = c.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT _attempt, _row, _shard_num FROM %s", list, matching))
	}
	if err == nil {
		local, err = c.Local(ctx, list)
	}
	if err == nil {
		err = c.Alter(ctx, "ALTER TABLE", table, fmt.Sprintf(erase, fmt.Sprintf("(_attempt, _row) IN (SELECT _attempt, _row FROM %s)", local)))
	}
	if err != nil {
		return err
	}
	if left, err := c.Count(ctx, matching); err != nil || left > 0 {
		return cmp.Or(err, message.Error("clickhouse.rows_not_deleted", "count", left, "table", table))
	}
	return errors.Join(c.Exec(ctx, Drop(list)), c.DropOrphans(ctx, owner))
}
