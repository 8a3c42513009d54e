package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
)

func TestAFeedMovesToTwoShardsAndOutlivesOneKilledInMidPublish(t *testing.T) {
	cluster := testenv.Cluster(t)
	alone, _, _ := strings.Cut(cluster.URL, "?")
	s := siteOn(t, alone, files{"feeds/orders.yaml": orders + "key: id\n", "inbox/first.csv": header + "0,2024-01-01,1\n",
		"kpis/sum.yaml": "feed: orders\nmeasures: [{name: total, sum: amount}]"})
	s.shards = cluster.URL
	s.drop()
	s.start("run").ends(exitDone).has("loaded duplicate", fmt.Sprint(rowsPerFile, " 1"))
	shares, err := s.stores.Warehouse.Strings(t.Context(), fmt.Sprintf("SELECT toString(count()) FROM %s_dw.orders GROUP BY _shard_num", s.Name))
	if first, _ := strconv.Atoi(append(shares, "")[0]); err != nil || len(shares) != 2 || first < rowsPerFile*45/100 || first > rowsPerFile*55/100 {
		t.Fatalf("the shards have %q rows: %v", shares, err)
	}

	s.start("sql", "SELECT count() AS n FROM orders WHERE id IN (SELECT toInt64(total) FROM kpi_sum)").ends(exitDone).has("n", "2")

	s.watch()
	for _, moment := range []string{"EXISTS (SELECT FROM feeds WHERE attaching)", committing} {
		s.drop()
		lift, load := s.stall(), s.start("run")
		s.await(moment)
		cluster.Kill(1)
		lift()
		_ = load.Wait() // it fails, or had all its rows on the shard already
		s.start("sql", "SELECT count() FROM orders").ends(exitFailed)
		s.start("status").ends(exitFailed).says("shard 2 at")
		must(t, cluster.Start(1))
		s.holdsOneOf(s.files-1, s.files)
		s.start("run").ends(exitDone)
		s.holdsAllFiles()
	}

	t.Log("a new column, and another index")
	s.Write(files{"feeds/orders.yaml": strings.Replace(orders, "time:", "  - {name: note, type: string, optional: true}\ntime:", 1) + "key: id\nindex: [id]\n"})
	s.start("doctor").ends(exitDone)
	s.holdsAllFiles()
	s.start("kpi", "query", "sum").ends(exitDone).has("total", fmt.Sprintf("%d.00", 1+3*rowsPerFile))
	if local, err := s.stores.Warehouse.Count(t.Context(), fmt.Sprintf("system.tables WHERE database = '%s_shard'", s.Name)); err != nil || local != 2 {
		t.Errorf("the first shard has %d tables: %v", local, err)
	}
	s.shards = alone
	s.start("run").ends(exitFailed).says("add ?cluster=NAME")
}
