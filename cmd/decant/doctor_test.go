package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

// storedPart is a part in DW, with the server that has it.
type storedPart struct {
	server    *warehouse.Client
	table     warehouse.Table
	name, dir string
}

// partOf finds a part of a table. Of a spread table it is on the one that is not the coordinator.
func partOf(t *testing.T, w *warehouse.Client, table, partition string) (p storedPart) {
	t.Helper()
	var err error
	if p.table, err = w.Local(t.Context(), warehouse.Table{Database: w.DW, Name: table}); err != nil {
		t.Fatal(err)
	}
	p.server = w
	err = w.EachNode(t.Context(), func(address string, server *warehouse.Client) error {
		if p.table.Database == w.Shard && !strings.Contains(testenv.Cluster(t).URL, address) {
			p.server = server
		}
		return nil
	})
	if err == nil {
		err = p.server.Exec(t.Context(), "OPTIMIZE TABLE "+p.table.String()+" FINAL") // so that no merge renames it
	}
	if err == nil {
		err = p.server.One(t.Context(), fmt.Sprintf("SELECT name, path FROM system.parts WHERE active AND database = '%s' AND table = '%s' AND startsWith(partition_id, '%s')",
			p.table.Database, p.table.Name, partition), &p.name, &p.dir)
	}
	must(t, err)
	return p
}

func (p storedPart) alter(t *testing.T, command string) {
	t.Helper()
	must(t, p.server.Exec(t.Context(), fmt.Sprintf("ALTER TABLE %s %s '%s'", p.table, command, p.name)))
}

// reload has the server read the table's folder anew, as at a start.
func (p storedPart) reload(t *testing.T) {
	t.Helper()
	must(t, p.server.Exec(t.Context(), "DETACH TABLE "+p.table.String()+" SYNC", "ATTACH TABLE "+p.table.String()))
}

func TestDoctorFindsDamagedParts(t *testing.T) {
	t.Parallel()
	findsDamagedParts(t, testenv.Addresses(t).ClickHouse)
}

// It is not parallel, since another test kills a shard.
func TestDoctorFindsDamagedPartsOnAShard(t *testing.T) {
	findsDamagedParts(t, testenv.Cluster(t).URL)
}

func findsDamagedParts(t *testing.T, clickhouse string) {
	rows := func(amount int) string {
		text := header
		for id := range 80 {
			text += fmt.Sprintf("%d,2024-%02d-01,%d\n", id, 1+id%2, amount)
		}
		return text
	}
	u := newOperator(t, files{"feeds/orders.yaml": orders + "key: id\nload: merge\n", "inbox/1.csv": rows(1),
		"kpis/sum.yaml": "feed: orders\nmeasures: [{name: total, sum: amount}]"})
	u.ClickHouse = clickhouse
	u.does("run")
	u.Write(files{"inbox/2.csv": rows(2)})
	u.does("run")
	u.does("doctor").says("80 rows, as in the ledger", "all match their checksums")
	_, stores := u.Open()
	w := stores.Warehouse
	finds := func(pieces ...string) {
		t.Helper()
		o := u.exits(exitFailed, "doctor")
		if !slices.ContainsFunc(o.rows("check status detail"), func(row string) bool {
			return strings.HasPrefix(row, "orders failed") && !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(row, piece) })
		}) {
			t.Fatalf("no finding has %q:\n%s", pieces, o.stdout)
		}
	}

	rollups, err := w.Strings(t.Context(), fmt.Sprintf("SELECT name FROM system.tables WHERE database = '%s' AND name LIKE 'orders@%%' AND name NOT IN ('orders@keys', 'orders@tombstones')", w.DW))
	if err != nil || len(rollups) != 1 {
		t.Fatalf("the rollups are %q: %v", rollups, err)
	}
	flipAByte(t, partOf(t, w, rollups[0], "").dir+"data.bin")
	finds(rollups[0], "is damaged", "decant kpi rebuild")
	u.does("kpi", "rebuild")

	february, keys, tombstones := partOf(t, w, "orders", "202402"), partOf(t, w, "orders@keys", "all"), partOf(t, w, "orders@tombstones", "202401")
	where := ""
	if w.Sharded() {
		where = "on the shard at 127.0.0.1:" // tombstones stay with the coordinator
	}
	for part, named := range map[storedPart]string{february: "_dw.orders, month 2024-02, " + where, keys: "_dw.orders@keys " + where, tombstones: "_dw.orders@tombstones, month 2024-01"} {
		flipAByte(t, part.dir+"data.bin")
		finds(named, "is damaged", "decant restore")
		flipAByte(t, part.dir+"data.bin")
	}

	february.alter(t, "DETACH PART")
	finds("_dw.orders, month 2024-02", where, "is detached", "ATTACH PART '"+february.name)
	february.alter(t, "ATTACH PART")
	u.does("doctor")

	// A part that is gone leaves no trace in ClickHouse.
	tombstones.alter(t, "DROP PART")
	finds("batch 2 changed or deleted 80 row(s), and table orders@tombstones has", "decant restore")
	keys.alter(t, "DROP PART")
	finds("month 2024-01 has", "in orders@keys")

	february = partOf(t, w, "orders", "202402")
	must(t, os.Remove(february.dir+"data.bin"))
	finds("_dw.orders, month 2024-02", "is damaged")
	february.reload(t)
	finds("_dw.orders, month 2024-02", "was set aside as broken", "DROP DETACHED PART 'broken-on-start_"+february.name)
	partOf(t, w, "orders", "202401").alter(t, "DROP PART")
	finds("batch 1 loaded 80 rows, and DW has")
}
