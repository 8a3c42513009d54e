package layers_test

import (
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestADiscardedFileThatIsLoadedAgainAndHeldGetsItsNextTry(t *testing.T) {
	for name, c := range map[string]struct{ files, more string }{
		"append": {"inbox/*.csv", ""}, "sync": {"inbox/*.csv", "key: id\nload: sync"}, "dated": {"inbox/{date}.csv", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := apptest.NewShop(t, "")
			s.Change(testenv.Files{"feeds/orders.yaml": strings.NewReplacer("inbox/*.csv", `"`+c.files+`"`, "max_rejects: 100%", "max_rejects: 0").Replace(apptest.Orders) + c.more})
			s.Drop("2024-01-01.csv", "1,2024-01-01,1,C")
			_, err := s.Loader.Discard(t.Context(), s.Run()[0].ID)
			assert.NilError(t, err)
			assert.Equal(t, len(s.Run()), 0)

			again, err := s.Loader.Load(t.Context(), s.Orders, []string{filepath.Join(s.Folder.Dir, "inbox/2024-01-01.csv")})
			assert.NilError(t, err)
			assert.Equal(t, again[len(again)-1].Status, control.Held)
			s.Change(testenv.Files{"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[A], [B], [C]]"})
			s.Run()
			assert.DeepEqual(t, s.Rows(), []string{"1,2024-01-01,1,C"})
		})
	}
}
