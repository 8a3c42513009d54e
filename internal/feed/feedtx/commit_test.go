package feedtx_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/rejects"
)

func changedDays(t *testing.T, s *apptest.Shop) string {
	t.Helper()
	state, err := s.Stores.Control.Feed(t.Context(), s.Orders.Name)
	assert.NilError(t, err)
	days, err := s.Stores.Control.ChangedDays(t.Context(), s.Orders.Name, state.Snapshot.Mark, state.Snapshot.Mark)
	assert.NilError(t, err)
	return warehouse.List(days, func(day time.Time) string { return day.Format("01-02") })
}

func TestEachCommitStoresTheDaysThatItChanged(t *testing.T) {
	// The second load leaves order 1 as it is, moves order 2 to another day, lacks order 3, and has a reject.
	for mode, want := range map[project.Mode]string{
		project.Append:  "01-05",
		project.Merge:   "01-02, 01-04, 01-05",
		project.Sync:    "01-02, 01-03, 01-04, 01-05",
		project.Replace: "01-01, 01-02, 01-03, 01-04, 01-05",
	} {
		t.Run(string(mode), func(t *testing.T) {
			s := apptest.NewShop(t, "key: id\nload: "+string(mode))
			s.Load("1,2024-01-01,1,A", "2,2024-01-02,1,A", "3,2024-01-03,1,A")
			assert.Equal(t, changedDays(t, s), "01-01, 01-02, 01-03")
			second := s.Load("1,2024-01-01,1,A", "2,2024-01-04,1,A", "5,2024-01-05,1,A", "6,2024-01-06,x,A")
			assert.Equal(t, changedDays(t, s), want)
			_, _, err := s.Loader.Dismiss(t.Context(), s.Orders, rejects.Filter{}, "")
			assert.NilError(t, err)
			assert.Equal(t, changedDays(t, s), "")
			for _, id := range []int64{second.ID + 1, second.ID} {
				_, err = s.Loader.Undo(t.Context(), id, "")
				assert.NilError(t, err)
			}
			assert.Equal(t, changedDays(t, s), want)
		})
	}
}

func TestChangedDaysAreThoseOfTheProjectsZone(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Change(testenv.Files{project.File: "timezone: Asia/Shanghai", "feeds/orders.yaml": strings.Replace(apptest.Orders, "type: date", "type: datetime", 1)})
	s.Load("1,2024-01-01T15:59:59Z,1,A", "2,2024-01-02T16:00:00Z,1,A")
	assert.Equal(t, changedDays(t, s), "01-01, 01-03")
}

// counter is a participant that notes how many rows each attempt adds, and holds an attempt that adds three.
type counter struct {
	feedtx.Participant
	w     *warehouse.Client
	noted *[]int64
}

func (c counter) Stage(ctx context.Context, change *feedtx.Change) error {
	added, err := c.w.Count(ctx, change.Added)
	*c.noted = append(*c.noted, added)
	return errors.Join(err, c.Participant.Stage(ctx, change))
}

func (counter) Test(_ context.Context, change *feedtx.Change) ([]string, error) {
	if change.Batch.Counts.Loaded == 3 {
		return []string{"three is a crowd"}, nil
	}
	return nil, nil
}

func TestAParticipantFollowsEachAttemptAndMayHoldIt(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Run()
	var noted []int64
	participants := s.Loader.Feeds.Options.Participants
	participants[0] = counter{participants[0], s.Stores.Warehouse, &noted}
	s.Load("1,2024-01-01,1,A")
	s.Drop("more.csv", "2,2024-01-01,1,A", "3,2024-01-01,1,A", "4,2024-01-01,1,A")
	held := s.Run()[0]
	assert.Equal(t, held.Reason, "three is a crowd")
	assert.Equal(t, len(s.Rows()), 1)
	_, err := s.Loader.Release(t.Context(), held.ID, false)
	assert.NilError(t, err)
	assert.Equal(t, len(s.Rows()), 4)
	assert.DeepEqual(t, noted, []int64{1, 3, 3})
}

func TestADryRunCannotCommit(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Load("1,2024-01-01,1,A")
	before := s.State()
	err := s.Loader.Feeds.DryRun(t.Context(), s.Orders, func(dry *feedtx.Manager) error {
		return dry.WithFeed(t.Context(), s.Orders, func(ctx context.Context, c *feedtx.Locked) error {
			return c.Transact(ctx, c.NewBatch(control.KindLoad, project.Append), func(tx *feedtx.Tx) error {
				assert.NilError(t, tx.StageFrom(ctx, c.Tables.Rows, "SELECT 2, '2024-01-02', 1, 'A', 1, 0, 9"))
				return tx.Commit(ctx, control.Commit{})
			})
		})
	})
	assert.ErrorContains(t, err, "lock")
	assert.Equal(t, s.State(), before)
}

func TestAReaderCannotChangeATable(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Load("1,2024-01-01,1,A")
	reader := s.Loader.Feeds.Reader.Warehouse
	rows := feedtable.Of(reader.Databases, s.Orders).Rows
	for _, statement := range []string{"TRUNCATE TABLE %s", "ALTER TABLE %s DROP COLUMN amount", "INSERT INTO %[1]s SELECT * FROM %[1]s"} {
		assert.ErrorContains(t, reader.One(t.Context(), fmt.Sprintf(statement, rows)), "readonly")
	}
	assert.DeepEqual(t, s.Rows(), []string{"1,2024-01-01,1,A"})
}
