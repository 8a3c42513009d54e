package database

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
)

var sqliteTriggers = &triggerDialect{
	create: func(t *triggers) []string {
		return append([]string{fmt.Sprintf("CREATE TABLE %s (entry INTEGER PRIMARY KEY AUTOINCREMENT, note TEXT, %s)", t.entries(), t.slots())},
			t.perEvent("BEGIN %s; END", " WHERE "+t.keyChanged("%s IS NOT %s COLLATE BINARY"))...)
	},
	drop: (*triggers).dropPerEvent,
	countSQL: func(t *triggers) string {
		return fmt.Sprintf("SELECT count(*) FROM sqlite_master WHERE type = 'trigger' AND tbl_name = %s COLLATE NOCASE AND name IN (%s)",
			singleQuoted(t.table.Name), t.namesPerEvent())
	},
	count:     len(triggerEvents),
	stampSQL:  "hex(randomblob(8))",
	deleteSQL: "DELETE FROM %s WHERE entry IN (%s)",
	audit:     auditReplace,
}

// auditReplace allows for REPLACE, which removes the rows in its way and fires no trigger for them.
// Such a row has the new row's key, unless something else in the table must be unique too.
func auditReplace(ctx context.Context, t *triggers, found *changes, _ *position) error {
	if len(found.conditions) == 0 {
		return nil
	}
	key := t.keyColumns()
	other, err := t.db.value(ctx, fmt.Sprintf(`SELECT 'the index ' || name FROM pragma_index_list(%s) i
			WHERE "unique" AND (SELECT count(DISTINCT name) FROM pragma_index_xinfo(i.name) WHERE key AND upper(coll) = 'BINARY' AND name IN (%s)) < %d
		UNION ALL SELECT 'the primary key' FROM pragma_table_info(%[1]s) WHERE pk > 0 GROUP BY 1 HAVING sum(name IN (%[2]s)) < %[3]d`,
		singleQuoted(t.table.Name), joined(key, ", ", func(c Column) string { return singleQuoted(c.Name) }), len(key)))
	if other != "" {
		found.giveUp(message.Text("capture.replace_untracked", "index", other))
	}
	return err
}
