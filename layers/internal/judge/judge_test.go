package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/internal/judge"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRowsThatShareAKeyAreJudgedByTheMode(t *testing.T) {
	// Key 1 is in DW as it is, 2 is there otherwise, 3 comes twice alike, and 4 twice otherwise.
	rows := []string{"1,2024-01-01,1,A", "2,2024-01-01,9,A", "3,2024-01-01,1,A", "3,2024-01-01,1,A", "4,2024-01-01,1,A", "4,2024-01-01,2,A"}
	for mode, want := range map[project.Mode]struct {
		counts  control.Counts
		amounts string
	}{
		project.Append:  {control.Counts{Read: 6, Loaded: 2, Duplicate: 2, Rejected: 2}, "1 1 1 1 1"},
		project.Merge:   {control.Counts{Read: 6, Loaded: 3, Updated: 1, Unchanged: 1, Duplicate: 2}, "1 9 1 2 1"},
		project.Sync:    {control.Counts{Read: 6, Loaded: 3, Updated: 1, Unchanged: 1, Duplicate: 2, Deleted: 1}, "1 9 1 2"},
		project.Replace: {control.Counts{Read: 6, Loaded: 4, Duplicate: 1, Rejected: 1, Deleted: 3}, "1 9 1 1"},
	} {
		check := func(t *testing.T) {
			s := apptest.NewShop(t, "key: id\nload: "+string(mode))
			s.Load("1,2024-01-01,1,A", "2,2024-01-01,1,A", "5,2024-01-01,1,A")
			assert.Equal(t, s.Load(rows...).Counts, want.counts)
			var amounts []string
			for _, row := range s.Rows() {
				amounts = append(amounts, strings.Split(row, ",")[2])
			}
			assert.Equal(t, strings.Join(amounts, " "), want.amounts)
		}
		t.Run(string(mode), check)
		if mode.LatestWins() {
			t.Run(string(mode)+" in passes", func(t *testing.T) {
				judge.InPassesOf(t, 2)
				check(t)
			})
		}
	}
}

func TestARowGetsItsGravestVerdictAndNeverTakesAKey(t *testing.T) {
	s := apptest.NewShop(t, "key: id")
	s.Load("1,2024-01-01,0,Z,more", "1,,x,Z", "1,2024-01-01,x,Z", "1,2024-01-01,0,Z", "1,2024-01-01,5,Z", "1,2024-01-01,5,A")
	assert.DeepEqual(t, s.Rejects(), []string{"malformed", "incomplete", "invalid", "filtered", "unmatched"})
	assert.DeepEqual(t, s.Rows(), []string{"1,2024-01-01,5,A"})
}

func TestAKeyUnderTheHighWaterMarkIsStillFound(t *testing.T) {
	s := apptest.NewShop(t, "key: id")
	s.Load("9,2024-01-01,1,A", "-10,2024-01-01,1,A")
	s.Load("10,2024-01-01,1,A")
	got := s.Load("9,2024-01-01,1,A", "10,2024-01-01,1,A", "-10,2024-01-01,1,A", "8,2024-01-01,1,A", "1000,2024-01-01,1,A").Counts
	assert.Equal(t, got, control.Counts{Read: 5, Loaded: 2, Duplicate: 3})
}

func TestABatchDependsOnlyOnTheFilesThatItsKeysHaveMet(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: merge")
	met, apart := s.Load("1,2024-01-01,1,A"), s.Load("2,2024-01-01,1,A")
	s.Load("1,2024-01-01,5,A")
	_, err := s.Loader.Undo(t.Context(), met.ID, "")
	assert.ErrorContains(t, err, "undo that first")
	_, err = s.Loader.Undo(t.Context(), apart.ID, "")
	assert.NilError(t, err)
	assert.DeepEqual(t, s.Rows(), []string{"1,2024-01-01,5,A"})
}

func TestALateDayIsRankedInPasses(t *testing.T) {
	judge.InPassesOf(t, 2)
	s := apptest.NewShop(t, "key: id")
	s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(apptest.Orders, "inbox/*.csv", `"inbox/{date}.csv"`, 1) + "key: id\nload: merge\nresent: replace"})
	orders := func(amount int) (rows []string) {
		for id := 1; id <= 8; id++ {
			rows = append(rows, fmt.Sprintf("%d,2024-01-01,%d,A", id, amount))
		}
		return rows
	}
	s.Drop("2024-01-02.csv", orders(2)...)
	s.Run()
	s.Drop("2024-01-01.csv", orders(1)...)
	s.Run()
	assert.DeepEqual(t, s.Rows(), orders(2))

	// The later day is corrected, and no longer outranks the other rows.
	s.Drop("2024-01-02.csv", orders(2)[:3]...)
	s.Run()
	assert.DeepEqual(t, s.Rows(), slices.Concat(orders(2)[:3], orders(1)[3:]))
}

func TestASnapshotIsNotComparedWithRowsThatHaveEnded(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: sync")
	s.Load("1,2024-01-01,1,A", "2,2024-01-01,1,A", "3,2024-01-01,1,A")
	s.Load("1,2024-01-01,2,A", "3,2024-01-01,1,A")
	got := s.Load("3,2024-01-01,1,A", "2,2024-01-01,1,A", "1,2024-01-01,2,A").Counts
	assert.Equal(t, got, control.Counts{Read: 3, Loaded: 1, Unchanged: 2})
}
