package kpi

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

// account is a line of a day's snapshot.
type account struct {
	id, balance int
	shop        string
}

// ledgerModel has the snapshot of each date, and computes balances day by day.
type ledgerModel map[string][]account

// on gives the accounts of a day, unless it lies outside the feed's days.
func (m ledgerModel) on(day time.Time) (accounts []account, counted bool) {
	dates, date := slices.Sorted(maps.Keys(m)), day.Format(time.DateOnly)
	for _, delivered := range dates {
		if delivered <= date && date <= dates[len(dates)-1] {
			accounts, counted = m[delivered], true
		}
	}
	return accounts, counted
}

// between gives the closing balance and the daily mean, which are nil without days, and tells whether any account was met.
func (m ledgerModel) between(first, last time.Time, wanted func(account) bool) (closing, mean *big.Rat, met bool) {
	var sum, days int64
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		accounts, counted := m.on(day)
		if !counted {
			continue
		}
		var total int64
		for _, a := range accounts {
			if wanted(a) {
				total, met = total+int64(a.balance), true
			}
		}
		sum, days = sum+total, days+1
		closing, mean = big.NewRat(total, 1), big.NewRat(sum, days)
	}
	return closing, mean, met
}

// answer is that of a request by shop with year_start, of a KPI that leaves account 0 out.
func (m ledgerModel) answer(grain string, first, last time.Time) (rows []string) {
	name := map[string]func(time.Time) string{
		"": func(time.Time) string { return "" }, day: time.Time.String, week: func(t time.Time) string { return fmt.Sprint(t.ISOWeek()) },
		month: func(t time.Time) string { return t.Format("2006-01") }, quarter: func(t time.Time) string { return fmt.Sprint(t.Year(), (t.Month()-1)/3) },
	}[grain]
	text := func(n *big.Rat) string {
		if n == nil {
			return "null"
		}
		return strings.TrimSuffix(strings.TrimRight(n.FloatString(6), "0"), ".")
	}
	for from, to := first, first; !from.After(last); from = to.AddDate(0, 0, 1) {
		for to = from; to.Before(last) && name(to.AddDate(0, 0, 1)) == name(from); {
			to = to.AddDate(0, 0, 1)
		}
		for _, shop := range names("A B C") {
			wanted := func(a account) bool { return a.shop == shop && a.id != 0 }
			closing, mean, met := m.between(from, to, wanted)
			yearEnd := time.Date(to.Year(), 1, 0, 0, 0, 0, 0, time.UTC)
			_, _, anyMet := m.between(from, to, func(a account) bool { return a.id != 0 })
			if base, _, metThen := m.between(yearEnd, yearEnd, wanted); met || metThen && anyMet {
				rows = append(rows, strings.Join([]string{shop, text(closing), text(base), text(mean)}, " "))
			}
		}
	}
	return rows
}

func randomAccounts(random *rand.Rand) []account {
	accounts := []account{{0, 7, "A"}}
	for id := 1; id <= 4; id++ {
		// Few values, so that a history has versions of several days.
		if random.IntN(3) > 0 {
			accounts = append(accounts, account{id, 100*id - 150*random.IntN(2), names("A B C")[(id+random.IntN(4)/3)%3]})
		}
	}
	return accounts
}

// The days come in any order, one is corrected, and the last batch is undone.
func TestBalancesEqualAPlainModel(t *testing.T) {
	const columns = `source: {files: "in/{date}{revision}.csv"}
max_deletes: 100%
columns: [{name: id, type: int}, {name: shop, type: string}, {name: amount, type: int}`
	const kpi = "where: id != 0\ndimensions: [shop]\nmeasures: [{name: close, closing: amount}, {name: mean, daily_avg: amount}]\n"
	start := time.Date(2023, 12, 10, 0, 0, 0, 0, time.UTC)
	for seed, feed := range []string{columns + ", {name: day, type: date, from: \"{date}\"}]\nkey: [day, id]\ntime: day", columns + "]\nkey: id\nload: scd2"} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSite(t, kpi, testenv.Files{"feeds/sales.yaml": feed, project.File: "timezone: America/Havana\n"})
			random, model := rand.New(rand.NewPCG(uint64(seed), 1)), ledgerModel{}
			deliver := func(date, revision string, accounts []account) int64 {
				text, name := "id,shop,amount\n", "in/"+date+revision+".csv"
				for _, a := range accounts {
					text += fmt.Sprintf("%d,%s,%d\n", a.id, a.shop, a.balance)
				}
				s.Write(testenv.Files{name: text})
				model[date] = accounts
				batches, err := s.loader.Load(t.Context(), s.sales().Feed, []string{name})
				s.must(err)
				return testenv.Published(t, batches[0]).ID
			}
			agrees := func(usable bool) {
				t.Helper()
				for _, grain := range []string{"", day, week, month, quarter} {
					first := start.AddDate(0, 0, random.IntN(70)-10)
					last := first.AddDate(0, 0, 30+random.IntN(100))
					r := s.newReading()
					r.usable = func(view) bool { return usable }
					request := Request{By: names("shop"), Grain: grain, From: first.Format(time.DateOnly), To: last.Format(time.DateOnly), Compare: names("year_start")}
					res, err := r.ask(t.Context(), s.sales(), request)
					s.must(err)
					var got []string
					for _, row := range res.rows {
						of := func(name string) figure { return row.figures[res.query.columnAt(name)] }
						got = append(got, fmt.Sprint(of("shop"), " ", of("close"), " ", of("close_year_start_base"), " ", of("mean")))
					}
					if want := model.answer(grain, first, last); !slices.Equal(got, want) {
						t.Errorf("%+v of %v\n got: %q\nwant: %q", request, model, got, want)
					}
				}
			}
			// February has no delivery, and Havana has no midnight on 10 March.
			dates := []string{"2024-03-10", "2024-01-31"}
			for _, offset := range random.Perm(50)[:3] {
				dates = append(dates, start.AddDate(0, 0, offset).Format(time.DateOnly))
			}
			for _, date := range dates {
				deliver(date, "", randomAccounts(random))
			}
			deliver(dates[2], "_R1", randomAccounts(random))
			unchanged := deliver("2024-04-02", "", model[dates[0]])
			agrees(true)
			agrees(false)
			_, err := s.loader.Undo(t.Context(), unchanged, "")
			s.must(err)
			delete(model, "2024-04-02")
			agrees(true)
			s.passes()
		})
	}
}
