package retention_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/operate/quality"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/reconcile"
)

// agedStream has an undone batch, a late day and a next day among its batches, and has been expired at an age.
// It gives the rows that each entry of its ledger has read, and what the ledger's readers say after each later change.
func agedStream(t *testing.T, days int) (entries []int64, said []string) {
	s, ctx := apptest.NewShop(t, ""), t.Context()
	definition := strings.Replace(apptest.Orders, "files: inbox/*.csv", "push: true", 1) + "key: id\nretention: {dw: 1y}\n"
	s.Change(testenv.Files{"feeds/orders.yaml": definition})
	const undone = 3
	for n, hour := range []int{1, 2, 3, 4, 5, 6, 7, 8, 25} {
		s.Now = newYear.Add(time.Duration(hour) * time.Hour)
		day := map[bool]string{false: "2030-01-01", true: "2027-12-31"}[n >= 6]
		// Each segment is a file of the batch. One of its rows is rejected.
		for segment := range 1 + n%2 {
			spool, err := stream.Open(s.Project, s.Orders, func(string) {})
			assert.NilError(t, err)
			for _, amount := range []string{fmt.Sprint(n + 1), `"x"`} {
				spool.Append(&stream.Entry{Message: ingest.Message{Body: fmt.Appendf(nil, `{"id": %d, "day": %q, "amount": %s, "till": "%c"}`, 2*n+segment, day, amount, 'A'+segment)}})
			}
			assert.NilError(t, spool.Close())
		}
		if batch := testenv.Published(t, s.Run()[0]); n == undone {
			_, err := s.Loader.Undo(ctx, batch.ID, "")
			assert.NilError(t, err)
		}
	}
	s.Now = newYear.AddDate(0, 0, days)
	for range 2 {
		_, err := retention.Expire(ctx, s.Loader.Feeds, s.Orders, s.Now, false)
		assert.NilError(t, err)
	}
	batches, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Feed: "orders"})
	assert.NilError(t, err)
	inScope, err := s.Loader.Rows.CountsInScope(ctx, s.Orders, map[string][]string{"till": {"A", "B"}}, batches)
	assert.NilError(t, err)
	for _, batch := range batches {
		entries = append(entries, batch.Counts.Read)
		assert.Assert(t, inScope[batch.Attempt].Loaded == batch.Counts.Loaded || batch.Status == control.Undone)
	}
	look := func(_ []*control.Batch, err error) {
		t.Helper()
		assert.NilError(t, err)
		_, err = reconcile.Audit(ctx, s.Loader.Feeds, s.Orders)
		assert.NilError(t, err)
		results, err := s.KPIs.Test(ctx)
		assert.NilError(t, err)
		for _, result := range results {
			assert.Assert(t, len(result.Failures) == 0, result.Failures)
		}
		statement, err := s.Quality.Statement(ctx, quality.Request{Feeds: []*project.Feed{s.Orders}, From: "2027-12-31", To: "2030-01-02", Grain: "month", Now: newYear})
		assert.NilError(t, err)
		changed, err := s.Stores.Control.ChangedDays(ctx, "orders", 2, 6)
		assert.NilError(t, err)
		said = append(said, fmt.Sprint(statement.Rows, changed, s.State()))
	}
	look(nil, nil)
	_, err = s.Archiver.Archive(ctx, s.Now, false)
	look(nil, err)
	late := time.Date(2027, 12, 1, 0, 0, 0, 0, time.UTC)
	_, err = s.Archiver.Restore(ctx, s.Orders, late, late, s.Now.AddDate(1, 0, 0))
	assert.NilError(t, err)
	s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(definition, "amount != 0", "amount != 2", 1)})
	look(s.Loader.Reprocess(ctx, s.Orders, newYear, newYear))
	s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(definition, "time: day\n", "", 1)})
	look(s.Loader.Rebuild(ctx, s.Orders, ""))
	dated, err := s.Stores.Warehouse.Strings(ctx, "SELECT concat(toString(id), ' ', toString(_loaded_at)) FROM orders ORDER BY id")
	assert.NilError(t, err)
	return entries, append(said, dated...)
}

func TestFoldingTheLedgerChangesNoAnswer(t *testing.T) {
	whole, want := agedStream(t, 59)
	folded, got := agedStream(t, 62)
	assert.DeepEqual(t, whole, []int64{2, 4, 2, 4, 2, 4, 2, 4, 2})
	assert.DeepEqual(t, folded, []int64{8, 4, 6, 6, 2})
	assert.DeepEqual(t, got, want)
}
