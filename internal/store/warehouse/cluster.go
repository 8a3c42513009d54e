package warehouse

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"sync"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/decant-etl/decant/internal/base/message"
)

// shardSettings make a statement see all shards as one table: every shard answers, has the coordinator's subqueries, and has its rows when an INSERT ends.
var shardSettings = Settings{
	"prefer_global_in_and_join":          "1",
	"distributed_product_mode":           "global",
	"distributed_foreground_insert":      "1",
	"parallel_distributed_insert_select": "0",
	// A time before 1970 reaches a shard as a negative number in text, which only this mode reads.
	"cast_string_to_date_time_mode":                      "basic",
	"skip_unavailable_shards":                            "0",
	"insert_quorum":                                      "auto",
	"max_replica_delay_for_distributed_queries":          "1",
	"fallback_to_stale_replicas_for_distributed_queries": "0",
}

// cluster is one of the coordinator's remote_servers. Its nodes take the coordinator's account.
type cluster struct {
	name  string
	mu    sync.Mutex
	nodes []member
}

type member struct {
	*Client
	address                string
	shard, replica, weight uint32
}

// Sharded tells whether the address names a cluster.
func (c *Client) Sharded() bool { return c.cluster != nil }

var inSubquery = regexp.MustCompile(`(?i)\bIN\s*[(\s]+(SELECT|WITH)\b`)

// withShardSettings keeps an outer IN with the coordinator. ClickHouse would pass it down to the shards without its subquery's rows.
func (c *Client) withShardSettings(ctx context.Context, statement string) context.Context {
	if c.Sharded() && inSubquery.MatchString(statement) {
		return With(ctx, Settings{"allow_push_predicate_ast_for_distributed_subqueries": "0"})
	}
	return ctx
}

// nodes lists the cluster's, by shard and replica. It is empty without a cluster.
func (c *Client) nodes(ctx context.Context) ([]member, error) {
	if !c.Sharded() {
		return nil, nil
	}
	c.cluster.mu.Lock()
	defer c.cluster.mu.Unlock()
	if c.cluster.nodes != nil {
		return c.cluster.nodes, nil
	}
	var nodes []member
	err := c.Each(ctx, "SELECT host_name, toString(port), shard_num, replica_num, shard_weight FROM system.clusters WHERE cluster = {name:String} ORDER BY 3, 4",
		Params{"name": c.cluster.name}, func(row Row) error {
			var host, port string
			n, options := member{}, *c.options
			err := row.Scan(&host, &port, &n.shard, &n.replica, &n.weight)
			n.address, n.Client = net.JoinHostPort(host, port), &Client{Databases: c.Databases, Zone: c.Zone, options: &options, version: c.version}
			options.Addr, options.Auth.Database = []string{n.address}, ""
			nodes = append(nodes, n)
			if err == nil {
				n.conn, err = clickhouse.Open(&options)
			}
			return err
		})
	if err == nil && nodes == nil {
		err = message.Error("clickhouse.cluster_unknown", "cluster", c.cluster.name)
	} else if err == nil {
		c.cluster.nodes = nodes
	}
	return c.cluster.nodes, err
}

// onNodes works on all at once. With onePerShard, replication takes the work to the others.
func (c *Client) onNodes(ctx context.Context, onePerShard bool, work func(member) error) error {
	nodes, err := c.nodes(ctx)
	failures := make([]error, len(nodes))
	var workers sync.WaitGroup
	for i, n := range nodes {
		if !onePerShard || n.replica == 1 {
			workers.Go(func() {
				if err := work(n); err != nil {
					failures[i] = fmt.Errorf("shard %d at %s: %w", n.shard, n.address, err)
				}
			})
		}
	}
	workers.Wait()
	return errors.Join(append(failures, err)...)
}

// EachNode visits the servers of the cluster at once, if there is one.
func (c *Client) EachNode(ctx context.Context, visit func(address string, server *Client) error) error {
	return c.onNodes(ctx, false, func(n member) error { return visit(n.address, n.Client) })
}
