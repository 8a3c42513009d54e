package feedtx_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/reconcile"
)

func TestARebuildThatIsStoppedLeavesOneFeedWhole(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: merge")
	s.Load("1,2024-01-05,1,A", "2,2024-02-05,2,A", "3,2024-02-05,3,A", "4,2024-02-06,x,A")
	s.Load("1,2024-01-05,10,A")
	definitions := [2]string{apptest.Orders + "key: id\nload: merge", strings.Replace(apptest.Orders, "id, type: int", "id, type: string", 1) + "key: [id, day]\nload: merge"}
	rebuild := func(ctx context.Context) {
		_, err := s.Loader.Rebuild(ctx, s.Orders, "")
		assert.NilError(t, err)
	}
	idType := func() string {
		types, err := s.Stores.Warehouse.Strings(t.Context(), "SELECT type FROM system.columns WHERE database = currentDatabase() AND table = 'orders' AND name = 'id'")
		assert.NilError(t, err)
		return types[0]
	}
	state, rows, stored := s.State(), s.Rows(), 0
	var stopped []string
	for n, step := 0, "start"; step != ""; n++ {
		s.Change(testenv.Files{"feeds/orders.yaml": definitions[1-stored]})
		step = s.Dies(n, rebuild)
		stopped = append(stopped, step)
		assert.DeepEqual(t, s.Rows(), rows)
		if slices.Contains(stopped, "show") {
			stored = 1 - stored
		} else {
			s.Change(testenv.Files{"feeds/orders.yaml": definitions[stored]})
		}
		assert.Equal(t, s.State(), state, "stopped before %q", step)
		assert.Equal(t, idType(), [2]string{"Int64", "String"}[stored], "stopped before %q", step)
		_, err := reconcile.Audit(t.Context(), s.Loader.Feeds, s.Orders)
		assert.NilError(t, err, "stopped before %q", step)

		assert.NilError(t, s.Loader.Feeds.Recover(t.Context(), s.Orders))
		assert.Equal(t, s.State(), state, "recovered from a stop before %q", step)
		assert.DeepEqual(t, tablesLike(t, s, `@\\d+@`), []string(nil))
	}
	for _, step := range []string{"read", "gate", "commit", "show", "drop orders", "link orders@keys", "rekey rejects", "end rebuild", "sweep"} {
		assert.Assert(t, slices.Contains(stopped, step), "no stop was made before %q, only %q", step, stopped)
	}
	assert.Equal(t, s.Load("1,2024-01-05,10,A", "4,2024-02-06,4,A").Counts.Unchanged, int64(1))
	s.Load("4,2024-02-06,4,A")
	assert.Assert(t, s.Rejects() == nil, "the reject of a key that the source has confirmed is still open")
}

func tablesLike(t *testing.T, s *apptest.Shop, pattern string) []string {
	t.Helper()
	names, err := s.Stores.Warehouse.Strings(t.Context(), fmt.Sprintf(
		`SELECT name FROM system.tables WHERE (database = '%s' OR startsWith(database, '%[1]s_')) AND match(name, '%s')`, s.Folder.Name, pattern))
	assert.NilError(t, err)
	return names
}

func TestADropThatIsStoppedIsCompleted(t *testing.T) {
	s := apptest.NewShop(t, "key: id")
	s.Load("1,2024-01-05,1,A", "2,2024-02-06,x,A")
	state := s.State()
	drop := func(ctx context.Context) { assert.NilError(t, s.Loader.Feeds.Drop(ctx, "orders")) }
	for n, step := 0, "start"; step != ""; n++ {
		// In turn, the drop is repeated, or the name is used again at once.
		if step = s.Dies(n, drop); n%2 == 0 {
			drop(t.Context())
			assert.DeepEqual(t, tablesLike(t, s, "^orders"), []string(nil))
		}
		assert.Equal(t, len(s.Run()), 1, "stopped before %q", step)
		assert.Equal(t, s.State(), state, "stopped before %q", step)
	}
}
