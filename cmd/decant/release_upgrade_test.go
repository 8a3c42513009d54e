package main

import (
	"net/http"
	"os"
	"path/filepath"

	"gotest.tools/v3/assert"
)

// What a later build must find in a release's stores, and do with them. The figures follow from tellStory.

const (
	allPayments = "SELECT * FROM payments ORDER BY id"
	allBalances = "SELECT * FROM balances ORDER BY card"
	allCards    = "SELECT * FROM cards ORDER BY id, valid_from"
	allGrades   = "SELECT * FROM grades ORDER BY day"
)

func (u upgraded) holdsTheStory() {
	u.does("sql", allPayments).says("1920-01").has("id at district card amount",
		"3 2024-03-01T00:30:00+08:00 西湖 622202******0001 30.30", "6 2024-04-01T10:00:00+08:00 上城 622202******0003 60.60")
	u.sees(allBalances, "card balance", "622202******0001 150.00", "622202******0002 200.00", "622202******0003 300.00")
	u.does("rejects", "list", "payments").has("line class values.card", "5 invalid 622202******0002", "6 unmatched 622202******0003")
	// Only the rollup still has the archived month.
	u.does("kpi", "query", "takings", "--grain", "month").has("period total payments largest",
		"1920-01-01 30.30 2 20.20", "2024-03-01 30.30 1 30.30", "2024-04-01 60.60 1 60.60")
	u.does("kpi", "query", "deposits", "--grain", "month").has("period total", "2024-03-01 200.00", "2024-04-01 450.00")
}

func (u upgraded) admitsTheSamePeople() {
	s := u.servesWhenReady()
	defer s.stop()
	client{s, u.Token}.gets("/kpis/takings").is(http.StatusOK).data().has("total", "40.40")
	s.visitor().posts("/login", "name", "keeper", "password", u.Password).is(http.StatusOK).says("/logout")
}

func (u upgraded) goesOnLoading() {
	u.does("run", "payments", "balances").has("id")
	_, opened := u.Open()
	shown, err := opened.Warehouse.Strings(u.t.Context(), "SELECT concat_ws(' ', line, class, cells['card']) FROM _rejects_payments WHERE state = 'open' ORDER BY line")
	must(u.t, err)
	assert.DeepEqual(u.t, shown, []string{"5 invalid 622202******0002", "6 unmatched 622202******0003"})
	u.does("batches", "release", u.Held).has(accounts, "published 2 1 0 0 0 1 0")
	u.does("rejects", "list", "visits").has("class problems.0.message", "invalid not a number")
	u.sees("SELECT * FROM visits", "guests rain open", "7 0.25 true")

	// An archived row, a row of DW, a taken key, and the key of an undone row.
	u.Write(files{"again.csv": paymentsHeader + `1,1920-01-15 09:00,a,6222020000000001,Ann,10.10
3,2024-03-01 00:30,a,6222020000000001,Ann,30.30
6,2024-04-01 10:00,c,6222020000000003,Cy,61
7,2024-04-02 10:00,a,6222020000000001,Ann,70.70
`})
	u.does("load", "payments", "again.csv").has(accounts, "published 4 1 0 2 0 1 0")
	u.sees("SELECT uniqExact(buyer) AS buyers FROM payments WHERE id IN (3, 7)", "buyers", "1")
}

func (u upgraded) takesBatchesBack() {
	u.Write(files{"more.csv": balancesHeader + "6222020000000001,2024-04-01,150\n6222020000000003,2024-05-01,1\n"})
	later := u.does("load", "balances", "more.csv").has(accounts, "published 2 1 1 0 0 0 0").rows("id")[0]
	u.exits(exitFailed, "undo", u.Merged).says("batch " + later)
	u.does("undo", later)
	u.does("undo", u.Merged)
	u.sees(allBalances, "day balance", "2024-03-01 100.00", "2024-03-01 200.00")
	u.does("kpi", "query", "deposits", "--grain", "month").has("period total", "2024-03-01 300.00")
}

func (u upgraded) restoresTheArchive() {
	u.does("archive", "verify").has("status", "ok")
	u.does("archive", "restore", "payments", "--from", "1920-01-01", "--to", "1920-01-31").has("month rows", "1920-01 2")
	u.sees("SELECT * FROM payments WHERE id < 3 ORDER BY id", "at card amount",
		"1920-01-15T09:00:00+08:00 622202******0001 10.10", "1920-01-31T23:30:00+08:00 622202******0002 20.20")
}

func (u upgraded) reprocessesKeptInput() {
	u.does("dict", "set", "shops", "shop=z", "district=西湖")
	u.does("reprocess", "payments", "--from", "2024-03-01", "--to", "2024-03-31").has("status", "published")
	u.sees(allPayments, "id amount", "1 10.10", "2 20.20", "3 30.30", "5 50.50", "6 60.60", "7 70.70")
}

func (u upgraded) mendsAHistoryAndItsModel() {
	if _, err := os.Stat(filepath.Join(u.Dir, "feeds", "cards.yaml")); err != nil {
		return // the first release had neither
	}
	u.Write(files{"inbox/cards-20240302.csv": "id,grade\n1,gold\n2,plain\n"})
	late := u.does("run", "cards").rows("id")[0]
	u.does("model", "build", "grades")
	u.sees(allCards, "id grade valid_from valid_to", "1 plain 2024-03-01 2024-03-01", "1 gold 2024-03-02 2299-12-31", "2 plain 2024-03-01 2299-12-31")
	u.sees(allGrades, "day versions", "2024-03-01 2", "2024-03-02 1")
	u.does("undo", late)
	u.does("model", "build", "grades")
	u.sees(allGrades, "day versions", "2024-03-01 2", "2024-03-03 1")
}
