package warehouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// Grant is some privileges on a database or a table, written as SQL.
type Grant struct {
	Privileges []string
	On         string
}

var (
	reading = []string{"SELECT"}
	owning  = []string{"SELECT", "INSERT", "ALTER TABLE", "CREATE DATABASE", "CREATE TABLE", "CREATE VIEW", "DROP TABLE", "DROP VIEW", "TRUNCATE", "CHECK"}
)

// LoaderGrants are what Decant's own account needs, for its project and for the scratch projects of these names.
func (c *Client) LoaderGrants(scratch ...string) (grants []Grant) {
	own, system := []string{c.Published, c.ODS, c.STG, c.DW}, []string{"detached_parts", "disks", "parts", "processes", "server_settings"}
	if c.Sharded() {
		own, system = append(own, c.Shard), append(system, "clusters")
	}
	for _, database := range own {
		grants = append(grants, Grant{owning, Name(database) + ".*"})
	}
	for _, name := range scratch {
		grants = append(grants, Grant{slices.Concat(owning, []string{"DROP DATABASE"}), name + "*.*"})
	}
	for _, table := range system {
		grants = append(grants, Grant{reading, "system." + table})
	}
	for _, engine := range []string{"MergeTree", "Memory", "Join", "Null"} {
		grants = append(grants, Grant{[]string{"TABLE ENGINE"}, engine})
	}
	return append(grants, Grant{[]string{"CREATE TEMPORARY TABLE"}, "*.*"})
}

// ReaderGrants are what the account for users' own queries needs.
func (c *Client) ReaderGrants() []Grant { return []Grant{{reading, Name(c.Published) + ".*"}} }

// CheckAccount fails with the statements that would let the account work, unless it has the grants and may choose its settings.
func (c *Client) CheckAccount(ctx context.Context, grants []Grant) error {
	conn, err := c.bare()
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	var user string
	var readOnly bool
	if err := conn.QueryRow(ctx, "SELECT currentUser(), toBool(getSetting('readonly'))").Scan(&user, &readOnly); err != nil {
		return explain(ctx, err)
	}
	var statements []string
	for _, grant := range grants {
		var missing []string
		for _, privilege := range grant.Privileges {
			var granted uint8
			if err := conn.QueryRow(ctx, fmt.Sprintf("CHECK GRANT %s ON %s", privilege, grant.On)).Scan(&granted); err != nil {
				return explain(ctx, err)
			} else if granted == 0 {
				missing = append(missing, privilege)
			}
		}
		if missing != nil {
			statements = append(statements, fmt.Sprintf("GRANT %s ON %s TO %s;", strings.Join(missing, ", "), grant.On, Name(user)))
		}
	}
	lack := message.Error("clickhouse.grants_missing", "user", user)
	if readOnly {
		statements = append(statements, fmt.Sprintf("ALTER USER %s MODIFY SETTINGS readonly = 0;", Name(user)))
		lack = message.Error("clickhouse.account_read_only", "user", user)
	} else if statements == nil {
		return nil
	}
	// Indented lines are printed as they are, so that they can be pasted.
	return fmt.Errorf("%w\n  %s", lack, strings.Join(statements, "\n  "))
}
