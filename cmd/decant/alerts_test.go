package main

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

const districts = `columns: [{name: district, type: string}, {name: above, type: string}, {name: name, type: string}, {name: email, type: string}]
key: district
parent: above
label_column: name
rows: [[City, null, null, null], [East, City, null, null], [D1, East, 东湖, d1@example.com], [D2, City, null, d2@example.com]]`

func oilReadings(source string) string {
	return "source: {" + source + `}
columns: [{name: at, type: datetime}, {name: district, type: string}, {name: oil, type: int}]
time: at
max_rejects: 100%`
}

func oilKPI(alerts string) string {
	return "feed: orders\ndimensions: [district]\nmeasures: [{name: peak, max: oil}, {name: total, sum: oil}]\nalerts:\n" + alerts
}

func TestAnAlertComesOnceAndSaysWhenItIsOver(t *testing.T) {
	t.Parallel()
	m, settings := newMailbox(t)
	u := newOperator(t, files{
		"decant.yaml": settings, "dictionaries/districts.yaml": districts, "feeds/orders.yaml": oilReadings("files: inbox/*.csv"), "jobs/j.yaml": "steps: [{load: all}]",
		"kpis/oil.yaml": oilKPI(`- {name: high, measure: peak, grain: hour, by: [district], max: 100, periods: 3, notify: [wecom, {connection: mail, to: {dictionary: districts, column: email}}]}
- {name: fall, measure: total, by: [district], change: pop, min: -50%, notify: [plain]}`),
		// D1 was over the limit years ago too, and D2's hours are not in a row.
		"inbox/1.csv": "at,district,oil\n2021-01-01 01:00,D1,500\n2021-01-01 02:00,D1,500\n2021-01-01 03:00,D1,500\n2021-01-01 04:00,D1,5\n" +
			"2024-03-01 09:00,D1,101\n2024-03-01 10:00,D1,102\n2024-03-01 11:00,D1,103\n2024-03-01 09:00,D2,200\n2024-03-01 10:00,D2,200\n2024-03-01 12:00,D2,100",
	})
	m.refusing.Store(true)
	u.does("jobs", "run", "j").says("45009")
	m.takes(t, "mail", "To: <d1@example.com>")
	m.refusing.Store(false)
	u.types("status", "--notify")
	u.does("jobs", "run", "j")
	m.takes(t, "/wecom", "district 东湖 (D1): peak is 103 for 2024-03-01 11:00, above the threshold of 100.")
	m.takes(t, "mail")
	const columns = "alert period district value threshold state"
	u.does("alerts").has(columns, "high 2024-03-01T11:00:00Z D1 103 100 firing")
	u.does("alerts", "--from", "2021-01-01", "--to", "2021-01-01").has(columns, "high 2021-01-01T03:00:00Z D1 500 100 recovered")

	u.Write(files{"inbox/2.csv": "at,district,oil\n2024-03-02 09:00,D1,100\n2024-03-02 09:00,D2,250"})
	batch := u.does("run").rows("id")[0]
	u.types("status", "--notify")
	m.takes(t, "/wecom", "The alert is over: peak is 100 for 2024-03-02 09:00")
	m.takes(t, "/plain", "is -0.673203 (-67.3203%) for 2024-03-02, below the threshold of -0.5 (-50%)")
	u.does("alerts", "--from", "2024-03-01", "--to", "2024-03-01").has("alert state", "high recovered")

	u.does("undo", batch)
	u.types("status", "--notify")
	m.takes(t, "/plain", "The alert for 2024-03-02 is over")
	m.takes(t, "/wecom", "peak is 103")
}

func TestADayIsNotJudgedWhileADeliveryIsAwaited(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": "source: {files: 'in/{date}/{branch}.csv'}\ntime: day\nexpect: {every: 9d, lag_days: 3}\n" +
			"columns: [{name: day, from: '{date}', type: date}, {name: district, from: '{branch}', type: string}, {name: oil, type: int}]",
		"kpis/oil.yaml":                oilKPI("- {name: low, measure: total, min: 15}"),
		"in/" + daysAgo(2) + "/D1.csv": "oil\n10", "in/" + daysAgo(2) + "/D2.csv": "oil\n11", "in/" + daysAgo(1) + "/D1.csv": "oil\n12",
	})
	u.does("run")
	u.does("alerts").has("value")
	u.Write(files{"in/" + daysAgo(1) + "/D2.csv": "oil\n1"})
	u.does("run")
	u.does("alerts").has("value", "13")
}

func TestAStreamsAlertIsSentAndSeenWithinAScopesSubtree(t *testing.T) {
	t.Parallel()
	m, settings := newMailbox(t)
	u := newOperator(t, files{
		"decant.yaml": settings, "dictionaries/districts.yaml": districts, "feeds/orders.yaml": oilReadings("push: true, every: 1s"),
		"kpis/oil.yaml": oilKPI("- {name: high, measure: peak, grain: hour, by: [district], max: 100, notify: [slack]}\n- {name: city, measure: total, max: 1, notify: []}"),
	})
	u.does("run")
	s := u.servesWhenReady()
	reading := func(district, oil string) string {
		return fmt.Sprintf(`{"at": %q, "district": %q, "oil": %q}`+"\n", time.Now().Format(time.RFC3339), district, oil)
	}
	sender := u.senderToken("--scope", "district=East")
	s.posts(http.StatusAccepted, sender, reading("D1", "150")+reading("D1", "none"))
	s.posts(http.StatusForbidden, sender, reading("City", "1"))
	s.posts(http.StatusAccepted, u.senderToken(), reading("D2", "777")+reading("D2", "secret")+reading("City", "1"))
	u.comesToSee("SELECT count() AS n FROM orders", "n", "3")

	east := u.clientOf(s, "--role operator --scope district=East")
	east.gets("/alerts").data().has("alert district value", "high D1 150")
	east.gets("/kpis/oil?measures=total").data().has("total", "150")
	east.gets("/kpis/oil?by=district&compare=share,rank").data().has("district total_share total_rank", "D1 1 1")
	east.gets("/rejects?feed=orders").data().has("values.oil", "none")
	east.gets("/dictionaries/districts").data().has("district", "D1", "East")
	u.logsIn(s, "ann", "--role analyst --scope district=East").opens("/alerts").is(http.StatusOK).says("district = D1").hides("D2")

	u.does("dict", "set", "districts", "district=D2", "above=East")
	east.gets("/kpis/oil?measures=total").data().has("total", "927")
	u.does("dict", "set", "districts", "district=D1", "above=City")
	east.gets("/kpis/oil?measures=total").data().has("total", "777")
	s.posts(http.StatusForbidden, sender, reading("D1", "1"))

	eventually(t, "the server sends the alert", func() bool { return m.count("/slack") > 0 })
	m.mu.Lock()
	defer m.mu.Unlock()
	outcome{t: t, stdout: m.got["/slack"][0]}.says("东湖 (D1): peak is 150")
}
