package main

import (
	"net/url"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
)

func deviceMart() files {
	all := atm("")
	all["inbox/a.csv"] = atmHeader + "T1,05/03/2024 10:00,6200001111110001,D1,1.00,\n"
	all["models/best.sql"] = "SELECT org, max(total) AS best FROM daily GROUP BY org"
	all["models/daily.sql"] = "SELECT toDate(at) AS day, org, sum(amount) AS total FROM atm GROUP BY day, org"
	all["models/daily.yaml"] = "time: day\nkey: [day, org]\nincremental: {atm: 0d}"
	return all
}

const lateATM = atmHeader + "T2,04/03/2024 00:30,6200001111110001,D1,7.00,\n"

func TestAStaleModelSaysSoUntilItIsBuilt(t *testing.T) {
	t.Parallel()
	u := newOperator(t, deviceMart())
	u.does("run", "best").has("feed", "devices", "atm", "daily", "best")
	u.Write(files{"inbox/b.csv": lateATM})
	u.does("run", "atm")
	u.does("model", "list").has("name stale", "daily true", "best true")
	u.does("sql", "SELECT best FROM best").has("best", "1.00").says(`model "best" is stale: its input daily is stale`)
	u.does("status").says("atm has changed on 2024-03-04")
	u.exits(1, "model", "test", "daily").has("passed", "false").says("day=2024-03-04, org=Xihu, total=7")

	build := u.does("model", "build", "best").has("feed read", "daily 1", "best 1").rows("id")[0]
	u.does("sql", "SELECT best FROM best").has("best", "7.00").hides("stale")
	u.does("model", "test").has("passed", "true", "true")
	u.does("model", "build", "daily", "--full").has("read deleted", "2 2")
	for _, args := range [][]string{{"undo", build}, {"load", "daily", "inbox/a.csv"}, {"reconcile", "daily"}, {"reprocess", "daily", "--from", "2024-03-01", "--to", "2024-03-09"}} {
		u.exits(2, args...).says("is a model")
	}
	u.Remove("models/best.sql")
	u.does("drop", "best", "--yes")
	u.does("doctor")
}

func TestServeBuildsModelsAndAJobOrdersThem(t *testing.T) {
	t.Parallel()
	u := newOperator(t, deviceMart())
	u.Write(files{"jobs/night.yaml": "steps:\n  - {name: marts, load: best}\n  - {name: feeds, load: atm}\n  - check: SELECT best = 1 FROM best"})
	u.does("run", "night")
	u.Write(files{"inbox/b.csv": lateATM})
	u.does("run", "atm")

	t.Log("a server that starts without ClickHouse reads the models once it has that")
	addresses := testenv.Addresses(t)
	clickhouse, err := url.Parse(addresses.ClickHouse)
	must(t, err)
	link := linkTo(t, "tcp", clickhouse.Host)
	link.setCut(true)
	clickhouse.Host = link.address
	addresses.ClickHouse = clickhouse.String()
	s := u.servesOn(addresses)
	s.logs("cannot open the stores")
	link.setCut(false)
	s.logs("published.*feed=best")
	u.sees("SELECT best FROM best", "best", "7.00")
}

func TestAHeldBuildPassesForNoSuccess(t *testing.T) {
	t.Parallel()
	u := newOperator(t, deviceMart())
	u.Write(files{"models/daily.yaml": "key: org", "inbox/b.csv": lateATM})
	held := u.exits(1, "run").has("feed status", "devices published", "atm published", "daily held").says("waits for daily").rows("id")[2]
	u.exits(1, "batches", "release", held).says("another row has the same key")
	u.exits(1, "model", "build", "best")
	u.Write(files{
		"kpis/busy.yaml": "feed: atm\nwhere: org IN (SELECT org FROM daily)\nmeasures: [{name: n, count: '*'}]",
		"jobs/send.yaml": "steps: [{export: {kpi: busy, out: busy.csv}}]",
	})
	u.does("kpi", "query", "busy").says(`model "daily" is stale`)
	u.exits(1, "run", "send").says("would not be today's")

	u.Write(files{"kpis/busy.yaml": "feed: daily\nmeasures: [{name: n, closing: total}]"})
	u.exits(exitUsage, "validate").says("needs a `time`")
}

func TestHeadOfficeBuildsAModelOverWhatItGathers(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east")
	east := c.opens("east", "", "")
	for _, office := range []*operator{c.operator, east} {
		office.Write(files{"models/daily.sql": "SELECT day, sum(amount) AS total FROM takings GROUP BY day", "models/daily.yaml": "time: day\nincremental: {takings: 0d}"})
	}
	east.takes("a", cardA+",2024-03-01,1.00")
	east.does("run", "daily")
	c.receives(east.carries()).has("feed", "takings")
	c.does("run").has("feed read", "daily 1")
	east.takes("b", cardB+",2024-03-02,2.00")
	c.receives(east.carries())
	c.does("run").has("feed read", "daily 1")
	c.sees("SELECT total FROM daily ORDER BY day", "total", "1.00", "2.00")
}
