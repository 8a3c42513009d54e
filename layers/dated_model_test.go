package layers_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/daymodel"
	"github.com/decant-etl/decant/layers/reconcile"
)

var (
	daySeed  = flag.Uint64("days.seed", 1, "the seed of the random deliveries")
	daySteps = flag.Int("days.steps", 12, "how many steps each mode takes")
)

func TestDatedDWEqualsAModelInAnyOrderOfArrival(t *testing.T) {
	for i, mode := range []daymodel.Mode{daymodel.Append, daymodel.Merge, daymodel.Versioned, daymodel.Sync, daymodel.Replace, daymodel.History, daymodel.Changes} {
		t.Run(string(mode), func(t *testing.T) { followDays(t, mode, rand.New(rand.NewPCG(*daySeed, uint64(i)))) })
	}
}

func followDays(t *testing.T, mode daymodel.Mode, random *rand.Rand) {
	s := apptest.NewShop(t, "")
	s.Change(testenv.Files{"feeds/orders.yaml": mode.Definition("inbox")})
	s.Run()
	var delivered, standing []daymodel.File
	var story []string
	for step := range *daySteps {
		published, err := s.Stores.Control.Batches(t.Context(), control.BatchFilter{Feed: "orders", Status: control.Published})
		assert.NilError(t, err)
		if len(published) > 0 && random.IntN(4) == 0 {
			id := published[min(len(published)-1, random.IntN(2*len(published)))].ID
			undone, err := s.Loader.Undo(t.Context(), id, "")
			if err != nil && (!strings.Contains(err.Error(), "undo that first") || id == published[len(published)-1].ID) {
				t.Fatalf("step %d: %v", step, err)
			}
			for i := 0; err == nil && i < len(undone.Files); i++ {
				story = append(story, "undo "+undone.Files[i].Name)
				standing = slices.DeleteFunc(standing, func(f daymodel.File) bool { return "inbox/"+f.Path() == undone.Files[i].Name })
			}
		} else {
			for range 1 + random.IntN(2) {
				f := daymodel.Random(random, mode, 4, 4, "A", "B")
				if at := slices.IndexFunc(delivered, func(old daymodel.File) bool { return old.Path() == f.Path() }); at >= 0 {
					f = delivered[at]
				} else {
					delivered, standing = append(delivered, f), append(standing, f)
				}
				story = append(story, fmt.Sprint(f))
				s.Folder.Write(testenv.Files{"inbox/" + f.Path(): f.Text()})
			}
		}
		if random.IntN(4) == 0 {
			story = append(story, "killed before "+s.Dies(random.IntN(12), func(context.Context) { s.Run() }))
		}
		for _, batch := range s.Run() {
			assert.Equal(t, batch.Status, control.Published, "%s\n%s", batch.Reason, strings.Join(story, "\n"))
		}
		facts := daymodel.Facts(mode, standing)
		got, err := s.Stores.Warehouse.Strings(t.Context(), mode.Query("orders"))
		assert.NilError(t, err)
		assert.Equal(t, fmt.Sprint(got), fmt.Sprint(facts), strings.Join(story, "\n"))
		assert.Equal(t, kpiTotal(t, s), totalOf(facts), strings.Join(story, "\n"))
	}
	_, err := reconcile.Audit(t.Context(), s.Loader.Feeds, s.Orders)
	assert.NilError(t, err)
	kpiTestsPass(t, s)
}

func totalOf(facts []daymodel.Fact) (total int) {
	for _, fact := range facts {
		total += fact.Amount
	}
	return total
}

func kpiTotal(t *testing.T, s *apptest.Shop) (total int) {
	t.Helper()
	for _, month := range s.Months() {
		sum, err := strconv.Atoi(strings.Split(month, ",")[2])
		assert.NilError(t, err)
		total += sum
	}
	return total
}

func kpiTestsPass(t *testing.T, s *apptest.Shop) {
	t.Helper()
	results, err := s.KPIs.Test(t.Context(), s.Project.KPIs...)
	assert.NilError(t, err)
	assert.Assert(t, len(results) > 0)
	for _, result := range results {
		assert.Assert(t, len(result.Failures) == 0, "%+v", result)
	}
}
