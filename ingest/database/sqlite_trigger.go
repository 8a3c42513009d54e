package database

import "fmt"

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
}
