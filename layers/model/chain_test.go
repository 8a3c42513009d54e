package model_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/query"
	"github.com/decant-etl/decant/layers/reconcile"
)

var (
	seed  = flag.Uint64("models.seed", 1, "of the random changes to a chain of models")
	steps = flag.Int("models.steps", 25, "how many changes")
)

const (
	ownedQuery = "SELECT d.day AS day, t.owner AS owner, sum(d.total) AS total FROM daily AS d LEFT JOIN tills AS t ON t.till = d.till GROUP BY day, owner"
	threeQuery = "SELECT day, owner, sum(total) OVER (PARTITION BY owner ORDER BY day RANGE 2 PRECEDING) AS total FROM owned"
	bestQuery  = "SELECT owner, max(total) AS best FROM three GROUP BY owner"
)

var chain = testenv.Files{
	"dictionaries/tills.yaml": "columns: [{name: till, type: string}, {name: owner, type: string}]\nkey: till\nrows: [[A, Ann], [B, null]]",
	"models/owned.sql":        ownedQuery,
	"models/owned.yaml":       "time: day\nkey: [day, owner]\nincremental: {daily: 0d}",
	"models/three.sql":        threeQuery,
	"models/three.yaml":       "time: day\nincremental: {owned: 2d}",
	"models/best.sql":         bestQuery,
	"kpis/owners.yaml":        "feed: owned\ndimensions: [owner]\nmeasures: [{name: total, sum: total}]",
}

func TestALateDayBuildsOnlyTheDaysThatItReaches(t *testing.T) {
	s := newShop(t, "", chain)
	var orders []string
	for day := 1; day <= 9; day++ {
		orders = append(orders, fmt.Sprintf("%d,2024-03-0%d,1,A", day, day))
	}
	assert.Equal(t, outcomes(s.run(orders...)), "daily published 9, owned published 9, three published 9, best published 1")
	assert.Equal(t, outcomes(s.run()), "")
	late := s.run("10,2024-03-03,10,A")
	var replaced export.Table
	assert.NilError(t, s.Loader.Rows.ListRows(t.Context(), s.model("daily"), query.RowFilter{Batch: late[0], Fate: feedtable.Deleted}, &replaced))
	assert.DeepEqual(t, apptest.Lines(&replaced), []string{"2024-03-03,A,1"})
	assert.Equal(t, outcomes(late), "daily published 1, owned published 1, three published 3, best published 1")
	assert.Equal(t, s.rows("SELECT day, total FROM three WHERE total > 3"), "2024-03-03,13 2024-03-04,13 2024-03-05,13")
}

// After each change, a model must equal its query over the orders, or say that it is stale. After a whole run, none may be.
func TestAChainOfModelsEqualsItsRecomputationOrSaysThatItIsStale(t *testing.T) {
	s := newShop(t, "key: id\nload: merge\n", chain)
	random, ctx := rand.New(rand.NewPCG(*seed, 0)), t.Context()
	recomputed := fmt.Sprintf("WITH daily AS (%s), owned AS (%s), three AS (%s), best AS (%s) ", dailyQuery, ownedQuery, threeQuery, bestQuery)
	columns := map[string]string{"daily": "day, till, total", "owned": "day, owner, total", "three": "day, owner, total", "best": "owner, best"}
	check := func(step string, mayBeStale bool) {
		t.Helper()
		assert.NilError(t, s.Loader.Feeds.CatchUp(ctx, s.Project.Feeds...))
		standings, err := s.Loader.Standings(ctx)
		assert.NilError(t, err)
		for _, standing := range standings {
			if query := fmt.Sprintf("SELECT %s FROM %s", columns[standing.Model.Name], standing.Model.Name); standing.Stale() {
				assert.Assert(t, mayBeStale, "%s: %s", step, standing.Remark())
			} else {
				assert.Equal(t, s.rows(query), s.rows(recomputed+query), "%s: %s", step, query)
			}
		}
	}
	s.run("0,2024-02-28,1,A")
	var loaded []*control.Batch
	for step := range *steps {
		switch action := random.IntN(8); {
		case action == 0 && loaded != nil:
			_, err := s.Loader.Undo(ctx, loaded[len(loaded)-1].ID, "")
			assert.NilError(t, err)
			loaded = loaded[:len(loaded)-1]
		case action == 1:
			tills, _ := s.Project.Feed("tills")
			_, err := s.Loader.Edit(ctx, tills, layers.SetEntry, map[string]string{"till": "B", "owner": []string{"Ann", "Bo", ""}[random.IntN(3)]}, nil)
			assert.NilError(t, err)
		default: // an id that comes again may move to another day
			var orders []string
			for _, id := range random.Perm(15)[:1+random.IntN(3)] {
				day := []string{"02-27", "02-28", "02-29", "03-01", "03-02", "03-04", "03-05", "03-20"}[random.IntN(8)]
				orders = append(orders, fmt.Sprintf("%d,2024-%s,%d,%c", id, day, 100*step+1+random.IntN(99), 'A'+random.IntN(2)))
			}
			s.Drop(fmt.Sprintf("step%03d.csv", step), orders...)
			batches, err := s.Loader.RunAlone(ctx, s.Orders)
			assert.NilError(t, err)
			loaded = append(loaded, testenv.Published(t, batches[0]))
		}
		if step%10 == 9 {
			for _, model := range s.Project.Models() {
				_, err := retention.Expire(ctx, s.Loader.Feeds, model, time.Now().Add(2*time.Hour), false)
				assert.NilError(t, err)
			}
		}
		switch random.IntN(4) {
		case 0:
			check(fmt.Sprint("step ", step), true)
		case 1, 2:
			killed := s.Dies(random.IntN(36), func(ctx context.Context) { _, _ = s.Loader.Run(ctx) })
			check(fmt.Sprintf("step %d, killed before %q", step, killed), killed != "")
		default:
			s.run()
			check(fmt.Sprint("step ", step), false)
		}
	}
	s.run()
	check("the end", false)
	assert.Equal(t, s.rows("SELECT sum(total) FROM kpi_owners"), s.rows("SELECT sum(amount) FROM orders"))
	s.passesKPITests()
	for _, model := range s.Project.Models() {
		_, err := reconcile.Audit(ctx, s.Loader.Feeds, model)
		assert.NilError(t, err)
	}
}
