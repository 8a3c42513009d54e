package warehouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/decant-etl/decant/internal/base/message"
)

// Version is a release of ClickHouse, such as 2508 for 25.8.
type Version uint64

// OldestVersion is the oldest line of long-term support that Decant works with.
const OldestVersion Version = 2508

func (v Version) String() string { return fmt.Sprintf("%d.%d", v/100, v%100) }

const smallBuffersSetting = "min_columns_to_activate_adaptive_write_buffer"

// SmallBuffers is a setting for a table that may be wide. Without it, writing a part takes several megabytes for each column.
// It must be followed by another.
const SmallBuffers = smallBuffersSetting + " = 32, "

// laterSettings has the release that brought each setting which OldestVersion lacks. A server refuses any statement with one that it does not know.
var laterSettings = map[string]Version{
	"deduplicate_insert": 2602, "deduplicate_insert_select": 2601, "send_profile_events": 2511, smallBuffersSetting: 2601,
}

// bare connects without a database or a setting, as any account on any server can.
func (c *Client) bare() (driver.Conn, error) {
	options := *c.options
	options.Auth.Database, options.Settings = "", nil
	return clickhouse.Open(&options)
}

// ServerVersion asks the server, and refuses one that is too old.
func (c *Client) ServerVersion(ctx context.Context) (Version, error) {
	conn, err := c.bare()
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close() }()
	server, err := conn.ServerVersion()
	if err != nil {
		return 0, explain(ctx, err)
	}
	version := Version(server.Version.Major*100 + server.Version.Minor)
	if version < OldestVersion {
		return 0, message.Error("clickhouse.too_old", "version", version, "oldest", OldestVersion)
	}
	return version, nil
}

// UseVersion leaves out the settings that such a server does not know. Call it before the first statement.
func (c *Client) UseVersion(version Version) {
	c.version = version
	for name := range laterSettings {
		if !c.knows(name) {
			delete(c.options.Settings, name)
		}
	}
}

func (c *Client) knows(setting string) bool {
	return c.version == 0 || laterSettings[setting] <= c.version
}

// forVersion leaves them out of a table's definition.
func (c *Client) forVersion(statement string) string {
	if !c.knows(smallBuffersSetting) && strings.HasPrefix(statement, "CREATE TABLE") {
		return strings.Replace(statement, SmallBuffers, "", 1)
	}
	return statement
}
