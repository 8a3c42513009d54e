package quality_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/quality"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/rejects"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var loadDay = time.Date(2024, 3, 10, 12, 0, 0, 0, time.UTC)

// states compares some columns of a statement, with a dash for null. By default it is of the orders of March, as of the shop's time.
func states(t *testing.T, s *apptest.Shop, q quality.Request, columns string, want ...string) {
	t.Helper()
	if q.Feeds == nil {
		q.Feeds = []*project.Feed{s.Orders}
	}
	q.From, q.To, q.Now = cmp.Or(q.From, "2024-03-01"), cmp.Or(q.To, "2024-03-31"), cmp.Or(q.Now, s.Now)
	table, err := s.Quality.Statement(t.Context(), q)
	assert.NilError(t, err)
	var got []string
	for _, row := range table.Rows {
		var cells []string
		for name := range strings.FieldsSeq(columns) {
			cells = append(cells, cmp.Or(row[slices.Index(table.Columns, export.Column{Name: name})].Text, "-"))
		}
		got = append(got, strings.Join(cells, " "))
	}
	assert.Check(t, slices.Equal(got, want), "%s:\n got %q\nwant %q", columns, got, want)
}

func newShop(t *testing.T, more string) *apptest.Shop {
	t.Parallel()
	s := apptest.NewShop(t, more)
	s.Now = loadDay
	return s
}

// idOf finds the open reject of an order.
func idOf(t *testing.T, s *apptest.Shop, order string) (id string) {
	t.Helper()
	assert.NilError(t, s.Loader.Rejects.List(t.Context(), s.Orders, rejects.Filter{}, func(r *rejects.Reject) error {
		if r.Values["id"] == order {
			id = r.ID
		}
		return nil
	}))
	return id
}

func fix(t *testing.T, s *apptest.Shop, order, column, text string) {
	t.Helper()
	batches, err := s.Loader.Fix(t.Context(), s.Orders, rejects.Filter{}, idOf(t, s, order), 0, map[string]string{column: text})
	assert.NilError(t, err)
	testenv.Published(t, batches[0])
}

var byTill = quality.Request{By: []string{"till"}}

func TestEachRowCountsOnceWhateverBecomesOfIt(t *testing.T) {
	s := newShop(t, "key: id")
	s.Load("1,2024-03-02,5,A", "2,2024-03-02,x, A ", "3,2024-03-02,y,B", "4,2024-03-02,0,B", "1,2024-03-02,5,A", "5,someday,5,B", "6", "7,2024-03-02,5,C", "8,2024-04-01,5,A")
	const all = "till read loaded duplicate filtered rejected rejected_share invalid malformed unmatched undated open overdue oldest_open_days fixed dismissed due"
	states(t, s, byTill, all, "A 3 1 1 0 1 0.333333 1 0 0 0 1 0 0 0 0 -", "B 3 0 0 1 2 0.666667 2 0 0 1 2 0 0 0 0 -", "C 1 0 0 0 1 1 0 0 1 0 1 0 0 0 0 -", "- 1 0 0 0 1 1 0 1 0 1 1 0 0 0 0 -")
	states(t, s, quality.Request{Now: loadDay.AddDate(0, 0, 7)}, "open overdue", "5 0")
	states(t, s, quality.Request{Now: loadDay.AddDate(0, 0, 8)}, "open overdue oldest_open_days", "5 5 8")
	states(t, s, quality.Request{Grain: "quarter", To: "2024-12-31", Scope: map[string][]string{"till": {"A"}}}, "period read rejected", "2024-01-01 3 1", "2024-04-01 1 0")

	fix(t, s, "2", "amount", "still wrong")
	fix(t, s, "2", "amount", "6")
	_, _, err := s.Loader.Dismiss(t.Context(), s.Orders, rejects.Filter{IDs: []string{idOf(t, s, "3")}}, "")
	assert.NilError(t, err)
	_, err = s.Loader.Undo(t.Context(), s.Load("9,2024-03-02,5,A", "10,2024-03-02,z,A").ID, "")
	assert.NilError(t, err)
	const fates = "till read loaded rejected open fixed dismissed"
	states(t, s, byTill, fates, "A 3 1 1 0 1 0", "B 3 0 2 1 0 1", "C 1 0 1 1 0 0", "- 1 0 1 1 0 0")

	t.Log("reprocessing lets C in, and turns A away")
	s.Change(testenv.Files{"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[B], [C]]\nmax_deletes: 100%"})
	s.Run()
	_, err = s.Loader.Reprocess(t.Context(), s.Orders, loadDay.AddDate(0, 0, -9), loadDay)
	assert.NilError(t, err)
	states(t, s, quality.Request{By: byTill.By, Scope: map[string][]string{"till": {"A", "C"}}}, "till read loaded", "A 3 0", "C 1 1")
}

func TestPurgedAndArchivedRowsNeverMakeAFigureTooGood(t *testing.T) {
	s := newShop(t, "retention: {dw: 3mo}")
	s.Load("1,2024-03-02,5,A", "2,2024-03-02,x,A", "3,2024-03-03,5,B", "4,2024-03-03,y,B")
	fix(t, s, "2", "amount", "6")
	_, err := s.Archiver.Expire(t.Context(), loadDay.AddDate(0, 2, 0), false)
	assert.NilError(t, err)
	const columns = "read loaded rejected purged fixed rejected_share"
	states(t, s, quality.Request{}, columns+" note", "4 2 2 2 1 0.5 -")
	states(t, s, byTill, "till "+columns, "A 1 1 0 0 0 -", "B 1 1 0 0 0 -", "- 2 0 2 2 1 -")
	const purged = "Rejects that may belong here are purged; see retention.ods_err."
	states(t, s, quality.Request{To: "2024-03-02"}, "rejected_share note", "- "+purged)
	states(t, s, quality.Request{Scope: map[string][]string{"till": {"A"}}}, "read rejected_share note", "1 - "+purged)

	moved, err := s.Archiver.Archive(t.Context(), loadDay.AddDate(1, 0, 0), false)
	assert.NilError(t, err)
	assert.Equal(t, len(moved), 1)
	states(t, s, quality.Request{}, columns, "4 2 2 2 1 0.5")
	states(t, s, byTill, "till read", "- 4")
}

func TestAMergeCountsEachVersionAndAWholeSourceItsLast(t *testing.T) {
	for mode, want := range map[string][]string{
		"merge":   {"A 4 2 1 1 1", "B 3 1 0 2 1"},
		"sync":    {"A 2 1 0 1 1", "B 1 0 0 1 1"},
		"replace": {"A 2 1 0 1 1", "B 1 0 0 1 1"},
	} {
		t.Run(mode, func(t *testing.T) {
			s := newShop(t, "key: id\nload: "+mode)
			s.Load("1,2024-03-02,5,A", "2,2024-03-02,5,A", "3,2024-03-02,x,B", "4,2024-03-02,5,B")
			fix(t, s, "3", "amount", "6")
			s.Load("1,2024-03-02,5,A", "2,2024-03-02,x,A", "3,2024-03-02,x,B")
			states(t, s, byTill, "till read loaded unchanged rejected open", want...)
		})
	}
}

func TestADatedFeedGoesByItsDeliveries(t *testing.T) {
	for _, mode := range []string{"merge", "sync", "replace", "scd2"} {
		t.Run(mode, func(t *testing.T) {
			s := newShop(t, "")
			s.Change(testenv.Files{
				"feeds/accounts.yaml": "source: {files: 'in/{date}{revision}/{branch}.csv'}\nkey: id\nmax_rejects: 70%\nmax_deletes: 100%\nload: " + mode + `
columns: [{name: id, type: int}, {name: org, type: int}, {name: amount, type: int}, {name: branch, from: "{branch}", type: string}]`,
				"in/2024-03-08/n.csv": "id,org,amount\n1,1,5\n2,2,5\n3,2,x\n",
				"in/2024-03-08/s.csv": "id,org,amount\n7,3,5\n",
			})
			s.Run()
			s.Folder.Write(testenv.Files{"in/2024-03-09/n.csv": "id,org,amount\n1,1,5\n2,2,y\n"})
			s.Run()
			s.Folder.Write(testenv.Files{"in/2024-03-09_R1/n.csv": "id,org,amount\n1,1,5\n2,02,x\n3,2,5\n"})
			s.Run()
			s.Folder.Write(testenv.Files{"in/2024-03-10/n.csv": "id,org,amount\n1,1,x\n"})
			held, err := s.Loader.Run(t.Context())
			assert.NilError(t, err)
			accounts, err := s.Project.Feed("accounts")
			assert.NilError(t, err)
			q := quality.Request{Feeds: []*project.Feed{accounts}, To: "2024-03-09", By: []string{"org"}, Grain: "day", Now: loadDay.AddDate(0, 0, 2)}
			states(t, s, q, "period org read rejected", "2024-03-08 1 1 0", "2024-03-08 2 2 1", "2024-03-08 3 1 0", "2024-03-09 1 1 0", "2024-03-09 2 2 1")
			q.By, q.Grain, q.To = []string{"branch"}, "", ""
			states(t, s, q, "branch read due late missing note", fmt.Sprintf("n 6 3 1 1 Batch %d is held, and not counted.", held[0].ID), "s 1 3 1 2 -")
		})
	}
}

func TestDaysAreLocalAndMaskedColumnsStayMasked(t *testing.T) {
	s := newShop(t, "")
	s.Change(testenv.Files{
		"decant.yaml":      "timezone: Asia/Shanghai",
		"feeds/calls.yaml": "source: {files: calls.csv}\ntime: at\nmax_rejects: 100%\ncolumns: [{name: at, type: datetime}, {name: phone, type: string, mask: phone}, {name: org, type: int}]",
		"calls.csv":        "at,phone,org\n2024-03-01T00:30:00+08:00,13812345678,1\n2024-03-01T00:30:00+08:00,13812345678,13812345678x\n2024-02-29T23:30:00+08:00,13812345678,y\n",
	})
	s.Run()
	calls, err := s.Project.Feed("calls")
	assert.NilError(t, err)
	states(t, s, quality.Request{Feeds: []*project.Feed{calls}, By: []string{"phone", "org"}}, "phone org read rejected", "138****5678 1 1 0", "138****5678 - 1 1")
}
