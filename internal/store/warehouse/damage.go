package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Damage is a part of a table that cannot be read as it was written, or that is no longer in the table.
type Damage struct {
	// Table is the one that statements name, also where the part lies on a shard.
	Table Table
	// Server is the shard's address, and Stored the table's name there. Without shards they are empty and Table.
	Server string
	Stored Table
	Part   string
	// Detached is the name of a part that is out of the table: Part if a person took it out, and else with ClickHouse's reason before it.
	Detached string
	// Cause is what ClickHouse has found in a part that is in the table.
	Cause string
}

// Partition is the ID with which the part's name begins.
func (d Damage) Partition() string {
	id, _, _ := strings.Cut(d.Part, "_")
	return id
}

// Damages reads every part of the lasting tables against its checksums, on all servers.
func (c *Client) Damages(ctx context.Context) ([]Damage, error) {
	all, err := c.damagesIn(ctx, c.DW, c.ODS)
	if err != nil || !c.Sharded() {
		return all, err
	}
	sharded, err := c.shardedTables(ctx)
	var adding sync.Mutex
	err = cmp.Or(err, c.EachNode(ctx, func(address string, server *Client) error {
		found, err := server.damagesIn(ctx, c.Shard)
		adding.Lock()
		defer adding.Unlock()
		for _, d := range found {
			d.Table, d.Server = sharded[d.Stored.Name], address
			if d.Table.Name != "" {
				all = append(all, d)
			}
		}
		return err
	}))
	return all, err
}

// damagesIn passes over scratch tables, and the detached leftovers of a merge, whose rows are in another part.
func (c *Client) damagesIn(ctx context.Context, databases ...string) (found []Damage, err error) {
	for _, database := range databases {
		lasting := "database = " + Text(database) + ` AND NOT match(table, '@\\d+@')`
		names, err := c.Strings(ctx, "SELECT DISTINCT table FROM system.parts WHERE active AND "+lasting+" ORDER BY table")
		for _, name := range names {
			broken, failure := c.check(ctx, Table{database, name})
			found, err = append(found, broken...), errors.Join(err, failure)
		}
		err = errors.Join(err, c.Each(ctx, "SELECT table, name, ifNull(reason, 'unknown') FROM system.detached_parts WHERE "+lasting+" ORDER BY table, name", nil, func(row Row) error {
			d := Damage{Table: Table{Database: database}}
			var reason string
			err := row.Scan(&d.Table.Name, &d.Detached, &reason)
			d.Stored, d.Part = d.Table, strings.TrimPrefix(d.Detached, reason+"_")
			if reason == "" || strings.HasPrefix(reason, "broken") {
				found = append(found, d)
			}
			return err
		}))
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

func (c *Client) check(ctx context.Context, table Table) (broken []Damage, err error) {
	err = c.Each(ctx, fmt.Sprintf("CHECK TABLE %s SETTINGS check_query_single_value_result = 0", table), nil, func(row Row) error {
		d := Damage{Table: table, Stored: table}
		var passed uint8
		err := row.Scan(&d.Part, &passed, &d.Cause)
		d.Cause, _, _ = strings.Cut(d.Cause, "\n")
		if passed == 0 {
			broken = append(broken, d)
		}
		return err
	})
	const unknownTable = 60 // it was dropped meanwhile
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == unknownTable {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("check %s: %w", table, err)
	}
	slices.SortFunc(broken, func(a, b Damage) int { return cmp.Compare(a.Part, b.Part) })
	return broken, nil
}
