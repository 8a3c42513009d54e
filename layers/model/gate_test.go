package model_test

import (
	"context"
	"slices"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/rejects"
)

const allDaily = "SELECT day, till, total FROM daily"

func TestABrokenRuleHoldsTheBuildAndWhatLiesAboveIt(t *testing.T) {
	s := newShop(t, "", testenv.Files{
		"models/daily.yaml": dailySettings + "rules: [{name: small, check: total < 100}]",
		"models/top.sql":    "SELECT max(total) AS most, count() AS n FROM daily JOIN tills USING till",
	})
	s.run("1,2024-03-01,5,A")
	held := s.run("2,2024-03-02,100,A", "3,2024-03-02,7,B")
	assert.Equal(t, outcomes(held), "daily held 2")
	assert.Equal(t, s.rows(allDaily), "2024-03-01,A,5")
	assert.Assert(t, cmp.Contains(s.remarks(), `model "top" is stale, and waits for daily`))
	var broken []string
	assert.NilError(t, s.Loader.Rejects.List(t.Context(), s.model("daily"), rejects.Filter{Batch: held[0].ID}, func(r *rejects.Reject) error {
		broken = append(broken, r.Values["day"]+" "+r.Values["total"])
		return nil
	}))
	assert.DeepEqual(t, broken, []string{"2024-03-02 100"})
	assert.Equal(t, s.run()[0].ID, held[0].ID)

	later := s.run("4,2024-03-03,1,A")
	assert.Equal(t, outcomes(later), "daily held 3")
	_, err := s.Loader.Release(t.Context(), held[0].ID, false)
	assert.ErrorContains(t, err, "discarded")
	released, err := s.Loader.Release(t.Context(), later[0].ID, false)
	assert.NilError(t, err)
	assert.Equal(t, released.Counts, control.Counts{Read: 3, Loaded: 3})
	assert.Assert(t, cmp.Contains(released.HeldBecause, `fail "small"`))
	assert.Equal(t, outcomes(s.run()), "top published 1")
	assert.Equal(t, s.rows("SELECT most, n FROM top"), "100,4")
}

func TestARuleReachesNoMoreThanAQuery(t *testing.T) {
	s := newShop(t, "", testenv.Files{"models/daily.yaml": dailySettings + "rules: [{name: reads, check: \"file('none.csv', '') = ''\"}]"})
	s.Drop("a.csv", "1,2024-03-01,5,A")
	_, err := s.Loader.Run(t.Context())
	assert.ErrorContains(t, err, "models/daily.yaml:4: ")
	assert.ErrorContains(t, err, "not allowed")
	assert.Equal(t, s.rows(allDaily), "")
}

func TestAKeyThatAnotherDayHasCannotBeReleased(t *testing.T) {
	s := newShop(t, "", testenv.Files{"models/daily.yaml": "time: day\nkey: till\nincremental: {orders: 0d}"})
	s.run("1,2024-03-01,5,A")
	held := s.run("2,2024-03-02,6,A", "3,2024-03-02,7,B")[0]
	assert.Equal(t, held.Reason, `1 of 2 row(s) fail "key": another row has the same key`)
	again, err := s.Loader.Release(t.Context(), held.ID, false)
	assert.NilError(t, err)
	assert.Equal(t, again.Status, control.Held)
	assert.Equal(t, s.rows(allDaily), "2024-03-01,A,5")
}

func TestAWrongIncrementalIsHeld(t *testing.T) {
	const (
		running = "SELECT day, 'A' AS till, sum(sum(amount)) OVER (ORDER BY day) AS total FROM orders GROUP BY day"
		monthly = "SELECT toStartOfMonth(o.day) AS day, till, sum(amount) AS total FROM orders AS o GROUP BY ALL"
		valued  = "SELECT if(amount = 6, o.day - 40, o.day) AS day, till, sum(amount) AS total FROM orders AS o GROUP BY ALL"
	)
	// An input with many rows is only sampled.
	for name, c := range map[string]struct {
		query, first, late string
		rows               int
	}{
		"a running total gets a far later day": {running, "2024-03-01", "2024-05-01", 1},
		"a running total gets a later day":     {running, "2024-03-10", "2024-03-11", 100_000},
		"a running total gets an earlier day":  {running, "2024-03-10", "2024-03-01", 100_000},
		"a month gets a day far into it":       {monthly, "2024-03-01", "2024-03-28", 100_000},
		"a posting counts on an earlier day":   {valued, "2024-03-01", "2024-03-28", 100_000},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, "", testenv.Files{"models/daily.sql": c.query})
			assert.Equal(t, outcomes(s.run(slices.Repeat([]string{"1," + c.first + ",5,A"}, c.rows)...)), "daily published 1")
			before := s.rows(allDaily)
			assert.Assert(t, cmp.Contains(s.run("2," + c.late + ",6,A")[0].Reason, "`incremental` is wrong"))
			assert.Equal(t, s.rows(allDaily), before)
			if next := s.run("3,2024-09-01,7,A")[0]; next.Status == control.Published {
				assert.Equal(t, s.rows(allDaily), s.rows(c.query))
			} else {
				assert.Assert(t, cmp.Contains(next.Reason, "`incremental` is wrong"))
			}
		})
	}
}

func TestARightIncrementalPassesOnALargeInput(t *testing.T) {
	s := newShop(t, "", testenv.Files{"models/daily.yaml": "time: day\nincremental: {orders: 2d}", "models/daily.sql": `
		SELECT c.day AS day, 'A' AS till, sum(sum(amount)) OVER (ORDER BY day RANGE 2 PRECEDING) AS total
		FROM (SELECT toDate32('2024-03-01') + number AS day FROM numbers(9)) AS c LEFT JOIN orders AS o ON o.day = c.day GROUP BY day`})
	s.run(slices.Repeat([]string{"1,2024-03-02,1,A"}, 100_000)...)
	assert.Equal(t, outcomes(s.run("2,2024-03-04,6,A")), "daily published 3")
	assert.Equal(t, s.rows("SELECT total FROM daily WHERE day BETWEEN '2024-03-04' AND '2024-03-06'"), "6 6 100006")
}

func TestAKPIsBoundHoldsABuild(t *testing.T) {
	s := newShop(t, "", testenv.Files{"kpis/cash.yaml": "feed: daily\nmeasures: [{name: total, sum: total}]\nbounds: [{measure: total, max: 10}]"})
	assert.Equal(t, outcomes(s.run("1,2024-03-01,5,A")), "daily published 1")
	assert.Equal(t, outcomes(s.run("2,2024-03-01,6,B")), "daily held 2")
}

func TestOtherColumnsComeOnlyWithABuildThatPasses(t *testing.T) {
	s := newShop(t, "", testenv.Files{"kpis/cash.yaml": "feed: daily\nmeasures: [{name: total, sum: total}]"})
	s.run("1,2024-03-01,5,A")
	s.Change(testenv.Files{"models/daily.sql": "SELECT day, till, intDiv(1, sum(amount) - 5) / 2 AS total FROM orders GROUP BY day, till"})
	assert.Equal(t, outcomes(s.run()), "daily failed 0")
	s.Change(testenv.Files{"models/daily.sql": "SELECT if(amount = 5, NULL, o.day) AS day, till, amount / 2 AS total FROM orders AS o"})
	assert.Equal(t, s.run()[0].Reason, "the query gives a row whose day is null, and `time` needs a value in each row")
	assert.Equal(t, s.rows(allDaily), "2024-03-01,A,5")

	for kill := 0; ; kill += 2 {
		s.Change(testenv.Files{"models/daily.sql": "SELECT day, till, sum(amount) / 2 AS total, 1 AS " + string(rune('a'+kill)) + " FROM orders GROUP BY day, till"})
		killed := s.Dies(kill, func(ctx context.Context) { _, _ = s.Loader.Run(ctx) })
		assert.NilError(t, s.Loader.Feeds.CatchUp(t.Context(), s.Project.Feeds...))
		assert.Equal(t, s.rows("SELECT count() FROM daily"), "1", killed)
		s.run()
		assert.Equal(t, s.rows(allDaily), "2024-03-01,A,2.5", killed)
		if killed == "" {
			break
		}
	}
	s.passesKPITests()
}
