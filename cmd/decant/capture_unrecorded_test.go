package main

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

// readsAs makes the connection that of a new MariaDB account, with these grants to ME.
func (b *business) readsAs(grants ...string) {
	b.t.Helper()
	for _, statement := range append([]string{"CREATE USER ME"}, grants...) {
		b.writes(strings.Replace(statement, " ME", " "+b.Name+"@localhost", 1))
	}
	b.url = strings.Replace(b.url, "root@", b.Name+"@", 1)
	b.livesIn("UTC")
}

const (
	replicates = "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ME"
	compared   = "the whole table is compared"
)

// sellsByOrder makes each sale depend on an order, and each order on a shop, all of the same number.
func (b *business) sellsByOrder() {
	b.t.Helper()
	b.keepsSales("1 1", "2 2", "3 3", "4 4", "5 5")
	b.writes("CREATE TABLE shops (id int PRIMARY KEY)", "INSERT INTO shops SELECT id FROM sales",
		"CREATE TABLE orders (note int, id int PRIMARY KEY, shop int, FOREIGN KEY (shop) REFERENCES shops (id) ON DELETE CASCADE)",
		"INSERT INTO orders SELECT 0, id, id FROM sales",
		"ALTER TABLE sales ADD CONSTRAINT ordered FOREIGN KEY (id) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE")
}

// followsCascades is for a feed on the tables of sellsByOrder that has had its first load. The harmless statement must not have the whole table compared.
func (b *business) followsCascades(harmless string) {
	b.t.Helper()
	b.writes(harmless, "UPDATE sales SET amount = 11 WHERE id = 1")
	b.does("run").has("read", "1")
	b.writes("DELETE FROM shops WHERE id = 2")
	b.does("run").has("deleted", "1")
	b.writes("UPDATE orders SET id = 6 WHERE id = 3")
	b.does("run").has("loaded deleted", "1 1")
	b.hasSales("1 11.00", "4 4.00", "5 5.00", "6 3.00")
}

func TestABinlogIsFollowedByAnAccountThatReadsSomeColumns(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1", "2 2", "3 3", "4 4")
	b.writes("ALTER TABLE sales ADD secret int DEFAULT 77 FIRST, ADD parent int, ADD FOREIGN KEY (parent) REFERENCES sales (id) ON DELETE CASCADE",
		"UPDATE sales SET parent = 3 WHERE id = 4")
	b.readsAs("GRANT SELECT (id, amount, stamp) ON sales TO ME", replicates)
	b.follows("log", merged)
	b.does("run")
	b.writes("UPDATE sales SET amount = 11 WHERE id = 1", b.sale("5 5"))
	b.does("run").has("read loaded", "2 2")
	b.writes("DELETE FROM sales WHERE id = 3")
	b.does("run").has("deleted", "2")
	b.hasSales("1 11.00", "2 2.00", "5 5.00")
}

func TestABinlogsCascadesAreFoundByAnAccountThatOnlyReads(t *testing.T) {
	t.Parallel()
	for readable, harmless := range map[string]string{"sales": "INSERT INTO shops VALUES (9)", "*": "UPDATE orders SET note = 1"} {
		t.Run(readable, func(t *testing.T) {
			t.Parallel()
			b := newBusiness(t, mariadb)
			b.sellsByOrder()
			b.readsAs("GRANT SELECT ON "+readable+" TO ME", replicates)
			b.follows("log", merged)
			b.does("run")
			b.followsCascades(harmless)
		})
	}
}

func TestTriggersFindCascades(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, mariadb)
	b.sellsByOrder()
	b.follows("trigger", merged)
	b.does("run")
	b.followsCascades("UPDATE orders SET note = 1")

	t.Log("a foreign key that came after the triggers")
	b.writes("CREATE TABLE tills (id int PRIMARY KEY)", "INSERT INTO tills SELECT id FROM sales",
		"ALTER TABLE sales DROP FOREIGN KEY ordered, ADD FOREIGN KEY (id) REFERENCES tills (id) ON DELETE CASCADE", "DELETE FROM tills WHERE id = 4")
	b.does("run").has("deleted", "1").says("tills", "--install")
	b.does("run").has("id")

	b.does("connections", "capture", "sales", "--remove")
	if left := b.asks("SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = database()"); left != nil {
		t.Errorf("the triggers %q are left, and would fail the source's own writes", left)
	}
}

func TestTriggersFindAnEmptiedPartition(t *testing.T) {
	t.Parallel()
	statements := map[string][]string{
		mariadb: {"CREATE TABLE sales (id int PRIMARY KEY, amount decimal(9, 2), stamp datetime) PARTITION BY RANGE (id) " +
			"(PARTITION low VALUES LESS THAN (3), PARTITION high VALUES LESS THAN (9), PARTITION unused VALUES LESS THAN MAXVALUE)", "ALTER TABLE sales TRUNCATE PARTITION low"},
		postgres: {"CREATE TABLE sales (id int PRIMARY KEY, amount decimal(9, 2), stamp timestamp) PARTITION BY RANGE (id); " +
			"CREATE TABLE low PARTITION OF sales FOR VALUES FROM (0) TO (3); CREATE TABLE high PARTITION OF sales DEFAULT", "TRUNCATE low"},
	}
	onEach(t, []string{mariadb, postgres}, func(b *business) {
		b.writes(statements[b.kind][0])
		b.sells("1 1", "2 2", "3 3")
		b.follows("trigger", merged)
		b.does("run")
		b.sells("4 4")
		b.does("run").has("read", "1")
		b.writes(statements[b.kind][1], b.sale("2 22"))
		b.does("run").has("loaded deleted", "1 1")
		b.hasSales("2 22.00", "3 3.00", "4 4.00")
	})
}

func TestTriggersFindRowsThatChangeWithoutThem(t *testing.T) {
	t.Parallel()
	statements := map[string][]string{
		sqlite:   {"CREATE UNIQUE INDEX amounts ON sales (amount)", "REPLACE INTO sales (id, amount) VALUES (4, 3)"},
		postgres: {"CREATE TABLE later () INHERITS (sales)", "DELETE FROM sales WHERE id = 3; INSERT INTO later VALUES (4, 3)"},
	}
	onEach(t, []string{sqlite, postgres}, func(b *business) {
		b.keepsSales("1 1", "2 2", "3 3")
		b.writes(statements[b.kind][0])
		b.follows("trigger", merged)
		b.does("run")
		b.writes(statements[b.kind][1])
		b.does("run").says(compared)
		b.hasSales("1 1.00", "2 2.00", "4 3.00")
		b.does("run").has("id")
	})
}

func TestABinlogThatLeavesTheDatabaseOutLosesNothing(t *testing.T) {
	t.Parallel()
	server, err := servers.MariaDB(t.Context())
	must(t, err)
	t.Cleanup(server.Stop)
	b := &business{operator: newOperator(t, nil), kind: mariadb, url: server.URL, db: server.DB}
	restarts := func(options ...string) {
		must(t, server.Restart(t.Context(), options...))
		b.db = server.DB
	}
	b.livesIn("UTC")
	b.keepsSales("1 1")
	b.follows("log", merged)
	b.does("run")

	t.Log("a replica that does not log what it replays")
	b.writes("CHANGE MASTER TO master_host = '127.0.0.1', master_port = "+portOf(freeAddress(t)), "START SLAVE SQL_THREAD")
	eventually(t, "the replica runs", func() bool { return b.types("connections", "test").status != exitDone })
	b.exits(exitFailed, "run").says("log_slave_updates")
	b.writes("STOP SLAVE", "RESET SLAVE ALL")

	for i, option := range []string{"binlog-do-db", "binlog-ignore-db"} {
		restarts("--" + option + "=" + []string{"other", "test"}[i])
		b.sells(fmt.Sprint(i+2, " 1"))
		b.exits(exitFailed, "run").says(option, "the database test")
		b.exits(exitFailed, "connections", "test").says(option)
	}

	t.Log("one option with a comma, which logs neither database")
	restarts("--binlog-do-db=test,other")
	b.does("run").has("loaded", "2").says("restarted")
	b.sells("4 4")
	b.does("run").has("loaded", "1").says(compared)

	restarts("--binlog-do-db=test", "--binlog-do-db=other")
	b.does("run")
	b.sells("5 5")
	b.does("run").has("read", "1")
	b.does("run").has("id").hides(compared)

	t.Log("a TRUNCATE from a session in no database, which is not logged")
	outside, err := sql.Open(mariadb, fmt.Sprintf("root@tcp(127.0.0.1:%d)/", server.Port))
	must(t, err)
	_, err = outside.Exec("TRUNCATE test.sales")
	must(t, err)
	must(t, outside.Close())
	b.sells("1 1", "2 2", "3 3")
	b.does("run").has("deleted", "2")
}
