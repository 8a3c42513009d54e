package warehouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Spread makes a Distributed table in DW over a new table of this definition on each node. Those have a name of
// their own, which begins with the owner's, so that exchanging two spread tables switches all shards at once.
func (c *Client) Spread(ctx context.Context, table Table, owner, definition, key, comment string) error {
	nodes, err := c.nodes(ctx)
	if err != nil {
		return err
	}
	local := Table{c.Shard, owner + "@" + strings.ToLower(rand.Text()[:10])}
	replicated := slices.ContainsFunc(nodes, func(n member) bool { return n.replica > 1 })
	err = c.onNodes(ctx, false, func(n member) error {
		own := definition
		if replicated {
			path := fmt.Sprintf("/decant/%d/%s/%s", n.shard, local.Database, local.Name)
			own = strings.Replace(own, "ENGINE = MergeTree", fmt.Sprintf("ENGINE = ReplicatedMergeTree(%s, '%d')", Text(path), n.replica), 1)
		}
		return n.Exec(ctx, "CREATE DATABASE IF NOT EXISTS "+Name(c.Shard), fmt.Sprintf("CREATE TABLE %s %s", local, own))
	})
	if err != nil {
		return err
	}
	err = c.Exec(ctx, fmt.Sprintf("CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s, %s, %s) COMMENT %s",
		table, local, Text(c.cluster.name), Text(local.Database), Text(local.Name), key, Text(spreadMark+local.Name+" "+comment)))
	if err != nil {
		return fmt.Errorf("spread %s; the address must be that of a node of cluster %q: %w", table, c.cluster.name, err)
	}
	return nil
}

// spreadTables has each spread table by the name that its rows have on the nodes.
func (c *Client) spreadTables(ctx context.Context) (map[string]Table, error) {
	spread := map[string]Table{}
	query := fmt.Sprintf("SELECT name, comment FROM system.tables WHERE database = %s AND startsWith(comment, %s)", Text(c.DW), Text(spreadMark))
	return spread, c.Each(ctx, query, nil, func(row Row) error {
		var name, comment string
		if err := row.Scan(&name, &comment); err != nil {
			return err
		}
		spread[spreadOver(comment)] = Table{c.DW, name}
		return nil
	})
}

// DropOrphans drops an owner's tables on the nodes that no spread table stands on any more.
func (c *Client) DropOrphans(ctx context.Context, owner string) error {
	if !c.Sharded() {
		return nil
	}
	spread, err := c.spreadTables(ctx)
	if err != nil {
		return err
	}
	return c.onNodes(ctx, false, func(n member) error {
		names, err := n.Strings(ctx, fmt.Sprintf("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s)", Text(c.Shard), Text(owner+"@")))
		for i := 0; i < len(names) && err == nil; i++ {
			if _, used := spread[names[i]]; !used {
				err = n.Exec(ctx, Drop(Table{c.Shard, names[i]}))
			}
		}
		return err
	})
}

// Drop is the statement that drops a table of any size, and returns when it is gone.
func Drop(table Table) string {
	return fmt.Sprintf("DROP TABLE IF EXISTS %s SYNC SETTINGS max_table_size_to_drop = 0", table)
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

// Attach adds all rows of a table to one like it: by linking its parts or, where either is spread, by copying. It is not atomic.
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
// The rows of a spread table must be told apart by _attempt and _row.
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
		err = c.Spread(ctx, list, owner, "(_attempt UInt32, _row UInt64, _from UInt32) ENGINE = MergeTree ORDER BY tuple()", "toUInt32("+key+" ELSE 0 END)", "")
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
		return cmp.Or(err, fmt.Errorf("%d row(s) of %s have outlived their deletion", left, table))
	}
	return errors.Join(c.Exec(ctx, Drop(list)), c.DropOrphans(ctx, owner))
}
