package archive

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The table has equal rows, and takes rows out of the order of their attempts, which no feed's does.
func TestWhateverHappensToATableItsBackupHasItsRows(t *testing.T) {
	t.Parallel()
	s, ctx, random := newSite(t, t.TempDir(), nil), t.Context(), rand.New(rand.NewPCG(1, 2))
	w := s.stores.Warehouse
	shape := table{Name: "restored", Columns: []string{"n", "note", "_attempt"},
		Definition: "(n UInt64, note Nullable(String), _attempt UInt32) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n"}
	live := warehouse.Table{Database: w.DW, Name: "live"}
	pieces := &pieceWriter{series: series{objectstore.Folder(t.TempDir()), "pieces", []byte("key")}, backup: new(Backup), known: map[string]piece{}, limit: 1 << 20}
	insert := func(attempt, rows int) string {
		return fmt.Sprintf("INSERT INTO %s SELECT number %% 200, if(number %% 3 = 0, NULL, 'a'), %d FROM numbers(%d)", live, attempt, rows)
	}
	s.must(w.Exec(ctx, fmt.Sprintf("CREATE TABLE %s %s", live, shape.Definition), shape.create(w), insert(1, 1000)))
	var last table
	var withRemoved, anew int
	for night := 2; night < 16; night++ {
		changes := []string{
			insert(night, 50), insert(1, 5), "OPTIMIZE TABLE " + live.String() + " FINAL",
			fmt.Sprintf("ALTER TABLE %s DELETE WHERE n = %d SETTINGS mutations_sync = 2", live, random.IntN(200)),
			fmt.Sprintf("ALTER TABLE %s DELETE WHERE n %% 50 = %d SETTINGS mutations_sync = 2", live, random.IntN(50)),
			fmt.Sprintf("ALTER TABLE %s UPDATE note = '***' WHERE n = %d SETTINGS mutations_sync = 2", live, random.IntN(200)),
		}
		first, second := changes[random.IntN(len(changes))], changes[random.IntN(len(changes))]
		s.must(w.Exec(ctx, first, second, "SYSTEM STOP MERGES "+live.String(), "TRUNCATE TABLE "+shape.in(w).String()))
		now, err := tableWriter{pieces, w, shape, live}.write(ctx, last)
		s.must(err)
		assert.NilError(t, pieceBackup{series: pieces.series}.fillTable(ctx, w, now), "after %s, and %s", first, second)
		rows := func(from warehouse.Table) []string {
			all, err := w.Strings(ctx, fmt.Sprintf("SELECT toString(tuple(*)) AS line FROM %s ORDER BY line", from))
			s.must(err)
			return all
		}
		assert.DeepEqual(t, rows(shape.in(w)), rows(live))
		for id, p := range now.Partitions {
			if before := last.Partitions[id]; p.RemovedRows > before.RemovedRows {
				withRemoved++
			} else if len(before.Pieces) > 0 && p.Pieces[0] != before.Pieces[0] {
				anew++
			}
		}
		last = now
		s.must(w.Exec(ctx, "SYSTEM START MERGES "+live.String()))
	}
	assert.Assert(t, withRemoved > 1 && anew > 1, "%d partitions had rows removed, and %d were stored anew", withRemoved, anew)
}
