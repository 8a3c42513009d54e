package warehouse

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// CreateSharded makes a Distributed table in DW over a new table of this definition on each node. Those have a name of
// their own, which begins with the owner's, so that exchanging two sharded tables switches all shards at once.
func (c *Client) CreateSharded(ctx context.Context, table Table, owner, definition, key, comment string) error {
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
		table, local, Text(c.cluster.name), Text(local.Database), Text(local.Name), key, Text(shardedMark+local.Name+" "+comment)))
	if err != nil {
		return message.Error("clickhouse.sharding_failed", "table", table, "cluster", c.cluster.name, "cause", err)
	}
	return nil
}

// shardedTables has each sharded table by the name that its rows have on the nodes.
func (c *Client) shardedTables(ctx context.Context) (map[string]Table, error) {
	sharded := map[string]Table{}
	query := fmt.Sprintf("SELECT name, comment FROM system.tables WHERE database = %s AND startsWith(comment, %s)", Text(c.DW), Text(shardedMark))
	return sharded, c.Each(ctx, query, nil, func(row Row) error {
		var name, comment string
		if err := row.Scan(&name, &comment); err != nil {
			return err
		}
		sharded[localNameIn(comment)] = Table{c.DW, name}
		return nil
	})
}

// DropOrphans drops an owner's tables on the nodes that no sharded table stands on any more.
func (c *Client) DropOrphans(ctx context.Context, owner string) error {
	if !c.Sharded() {
		return nil
	}
	sharded, err := c.shardedTables(ctx)
	if err != nil {
		return err
	}
	return c.onNodes(ctx, false, func(n member) error {
		names, err := n.Strings(ctx, fmt.Sprintf("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s)", Text(c.Shard), Text(owner+"@")))
		for i := 0; i < len(names) && err == nil; i++ {
			if _, used := sharded[names[i]]; !used {
				err = n.Exec(ctx, Drop(Table{c.Shard, names[i]}))
			}
		}
		return err
	})
}

// shardedMark begins the stored comment of a sharded table, and is followed by the name of its parts.
const shardedMark = "spread over "

// IsSharded tells by its comment whether CreateSharded has made a table.
func IsSharded(comment string) bool { return strings.HasPrefix(comment, shardedMark) }

func localNameIn(comment string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(comment, shardedMark), " ")
	return name
}

// Local is the table that each shard has of a sharded table, and else the table itself.
func (c *Client) Local(ctx context.Context, table Table) (Table, error) {
	if !c.Sharded() || table.Database != c.DW {
		return table, nil
	}
	comments, err := c.Strings(ctx, fmt.Sprintf("SELECT comment FROM system.tables WHERE database = %s AND name = %s", Text(table.Database), Text(table.Name)))
	if err != nil || len(comments) == 0 || !IsSharded(comments[0]) {
		return table, err
	}
	return Table{c.Shard, localNameIn(comments[0])}, nil
}
