// Package warehouse is the ClickHouse client: statements, quoting, and the guard on users' SQL.
package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/decant-etl/decant/internal/base/message"
)

// Databases are those that a project has. Shard exists only on the nodes of a cluster.
type Databases struct{ Published, ODS, STG, DW, Shard string }

// DatabasesOf names those of a project.
func DatabasesOf(project string) Databases {
	return Databases{project, project + "_ods", project + "_stg", project + "_dw", project + "_shard"}
}

// Client is a pool of connections to one project's databases.
type Client struct {
	Databases
	Zone *time.Location

	options *clickhouse.Options
	conn    driver.Conn
	cluster *cluster
	// version is 0 until it is known.
	version Version
	roomyAt atomic.Pointer[time.Time]
	// memoryLimit is nil until it is asked for.
	memoryLimit atomic.Pointer[int64]
}

// Open makes a client for a project. It connects at the first statement. With ?cluster=NAME in its address, that server coordinates the shards.
func Open(address, project string, zone *time.Location) (*Client, error) {
	options, err := clickhouse.ParseDSN(address)
	if err != nil {
		return nil, message.Error("clickhouse.url_invalid") // err may quote the password
	}
	if options.Protocol != clickhouse.Native {
		return nil, message.Error("clickhouse.native_protocol_required")
	}
	for name, value := range pinned(zone) {
		options.Settings[name] = value
	}
	options.Auth.Database = project
	options.ReadTimeout, options.MaxOpenConns, options.MaxIdleConns = 24*time.Hour, 16, 8
	if options.TLS == nil {
		options.DialContext = func(ctx context.Context, address string) (net.Conn, error) {
			return newLingerDialer(options.DialTimeout).DialContext(ctx, "tcp", address)
		}
	}
	c := &Client{Databases: DatabasesOf(project), Zone: zone, options: options}
	delete(options.Settings, "cluster")
	// A scratch project, whose name begins with "_", stays on the one server.
	if parsed, _ := url.Parse(address); parsed != nil && parsed.Query().Get("cluster") != "" && !strings.HasPrefix(project, "_") {
		c.cluster = &cluster{name: parsed.Query().Get("cluster")}
		for name, value := range shardSettings {
			options.Settings[name] = value
		}
	}
	c.conn, err = clickhouse.Open(options)
	return c, err
}

// Close closes the pool.
func (c *Client) Close() error {
	err := c.conn.Close()
	if c.Sharded() {
		for _, n := range c.cluster.nodes {
			err = errors.Join(err, n.Close())
		}
	}
	return err
}

// Handle opens a database/sql handle on a database that is known to exist, or on the
// account's default one. The embedded engine does not survive a login to a missing database.
func (c *Client) Handle(database string) *sql.DB {
	options := *c.options
	options.Auth.Database, options.MaxOpenConns, options.MaxIdleConns, options.ConnMaxLifetime = database, 0, 0, 0
	return clickhouse.OpenDB(&options)
}

// Kill ends every statement with this tag, and returns when they have ended.
func (c *Client) Kill(ctx context.Context, tag string) error {
	if err := c.Exec(Tagged(ctx, ""), "KILL QUERY WHERE user = currentUser() AND Settings['log_comment'] = "+Text(tag)+" SYNC"); err != nil {
		return err
	}
	return c.onNodes(ctx, false, func(n member) error { return n.Kill(ctx, tag) })
}

// Params are the values of a statement's {name:Type} parameters, as text.
type Params map[string]string

func bind(ctx context.Context, params Params) (context.Context, []any) {
	settings := clickhouse.Settings{}
	for name, value := range settingsOf(ctx) {
		settings[name] = value
	}
	var args []any
	for name, value := range params {
		args = append(args, clickhouse.Named(name, value))
	}
	return clickhouse.Context(ctx, clickhouse.WithSettings(settings)), args
}

// Exec runs statements in order, and stops at the first that fails.
func (c *Client) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if statement = c.forVersion(statement); writesDefinition(statement) {
			if err := c.RequireRoom(ctx); err != nil {
				return err
			}
		}
		done := trace(statement)
		bound, _ := bind(c.withShardSettings(ctx, statement), nil)
		err := c.conn.Exec(bound, statement)
		done()
		if err != nil {
			return explain(ctx, err)
		}
	}
	return nil
}
