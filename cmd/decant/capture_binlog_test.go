package main

import (
	"fmt"
	"testing"
)

func TestAPurgedBinlogStopsTheFeedUntilAResnapshot(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1")
	b.follows("log", merged)
	b.does("run")
	b.sells("2 2")
	b.writes("FLUSH BINARY LOGS")
	eventually(t, "only the newest log is left", func() bool { // a log is kept until its transactions are on disk
		var oldest, newest, rest string
		must(t, b.db.QueryRow("SHOW MASTER STATUS").Scan(&newest, &rest, &rest, &rest))
		b.writes("FLUSH ENGINE LOGS", "PURGE BINARY LOGS TO '"+newest+"'")
		must(t, b.db.QueryRow("SHOW BINARY LOGS").Scan(&oldest, &rest))
		return oldest == newest
	})
	b.exits(exitFailed, "run").says("purged", "decant run sales --resnapshot")
	b.exits(exitFailed, "connections", "test").says("purged")
	b.does("run", "sales", "--resnapshot").has("loaded", "1")
	b.sells("3 3")
	b.does("run").has("read", "1")
}

func TestABinlogIsReadWhateverASessionLogs(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1 10:00:00", "2 2 10:00:00", "3 3 10:00:00")
	b.follows("log", merged)
	b.does("run")
	newBusiness(t, mariadb).keepsSales("9 9") // a table of the same name in another database is no cause to compare all rows
	b.db.SetMaxOpenConns(1)
	b.writes("SET binlog_row_image = MINIMAL", "UPDATE sales SET amount = 11 WHERE id = 1", "UPDATE sales SET id = 4 WHERE id = 3")
	b.does("run").has("read deleted", "2 1")
	b.writes("SET binlog_format = STATEMENT", "UPDATE sales SET amount = 22 WHERE id = 2")
	b.does("run").has("loaded", "1").says("the whole table is compared")
	b.sees("SELECT id, amount, toHour(stamp) h FROM sales ORDER BY id", "id amount h", "1 11.00 10", "2 22.00 10", "4 3.00 10")
}

func TestABinlogsValuesAreThoseOfTheSnapshot(t *testing.T) {
	b := newBusiness(t, mariadb)
	const row = "INSERT INTO odd VALUES (%s, 'Zoë', '0000-00-00'), (%[1]s, 'Zoé', '2024-03-05')"
	b.writes("CREATE TABLE odd (id int unsigned, name varchar(9) CHARSET latin1 COLLATE latin1_bin, day date NOT NULL, PRIMARY KEY (id, name))",
		fmt.Sprintf(row, "4294967294"))
	const columns = "source: {connection: core, table: odd, increment: log}\nkey: [id, name]\nload: merge\nmax_rejects: 100%\n" +
		"columns: [{name: id, type: int}, {name: name, type: string}, {name: day, type: date"
	b.Write(files{"feeds/a.yaml": columns + "}]", "feeds/b.yaml": columns + ", nulls: [0000-00-00]}]"})
	b.does("run").has("loaded rejected", "1 1", "2 0")
	b.writes(fmt.Sprintf(row, "4294967295"), "DELETE FROM odd WHERE id = 4294967294 AND name = 'Zoé'")
	b.does("run").has("read loaded rejected deleted", "2 1 1 1", "2 2 0 1")
	b.sees("SELECT * FROM b ORDER BY id, name", "id name day", "4294967294 Zoë null", "4294967295 Zoé 2024-03-05", "4294967295 Zoë null")
}

func TestACascadeThatTheBinlogLeavesOutIsFound(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1", "2 2", "3 3")
	b.writes("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2), (3)",
		"ALTER TABLE sales ADD FOREIGN KEY (id) REFERENCES orders (id) ON DELETE CASCADE")
	b.follows("log", merged)
	b.does("run")
	b.writes("DELETE FROM orders WHERE id = 2")
	b.does("run").has("deleted", "1").says("a change to orders may have cascaded")
}
