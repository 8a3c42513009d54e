package database

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// mysqlDiffers compares two values whatever their collation.
const mysqlDiffers = "NOT (CAST(%s AS BINARY) <=> CAST(%s AS BINARY))"

var mysqlTriggers = &triggerDialect{
	create: func(t *triggers) []string {
		slots := t.eachKey(", ", func(c Column, slot string) string {
			// A key that is widened later must still fit, or the trigger would fail the business's own writes.
			switch {
			case c.kind == coltype.Int && c.unsigned:
				return slot + " bigint unsigned"
			case c.kind == coltype.Int:
				return slot + " bigint"
			case c.collation != "":
				return fmt.Sprintf("%s varchar(%d) COLLATE %s", slot, max(min(c.size, 3072), 500), c.collation)
			}
			return slot + " " + c.Type + " NULL"
		})
		return append([]string{fmt.Sprintf("CREATE TABLE %s (entry bigint AUTO_INCREMENT PRIMARY KEY, note varchar(100), %s) ENGINE = InnoDB", t.entries(), slots)},
			t.perEvent("%s", " FROM DUAL WHERE "+t.keyChanged(mysqlDiffers))...)
	},
	drop: (*triggers).dropPerEvent,
	countSQL: func(t *triggers) string {
		return fmt.Sprintf("SELECT count(*) FROM information_schema.triggers WHERE event_object_schema = %s AND event_object_table = %s AND trigger_name IN (%s)",
			mysqlText(t.table.schema), mysqlText(t.table.Name), t.namesPerEvent())
	},
	count:    len(triggerEvents),
	stampSQL: "now(6)",
	// A scan would wait for the entries of transactions that are still open.
	deleteSQL: "DELETE e FROM %s e FORCE INDEX (PRIMARY) WHERE entry IN (%s)",
	elsewhere: (*triggers).parentScripts,
	audit: func(ctx context.Context, t *triggers, found *changes, at *position) error {
		if err := t.auditParents(ctx, found); err != nil {
			return err
		}
		return t.auditTruncation(ctx, found, at)
	},
}
