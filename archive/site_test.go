package archive

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/servers"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/reconcile"
)

func TestMain(m *testing.M) {
	dieIfAsked()
	testenv.Main(m)
}

type files = testenv.Files

const salesFeed = `source: {files: inbox/*.csv}
key: [id]
time: at
max_rejects: 50%
columns:
  - {name: id, type: int}
  - {name: at, type: datetime}
  - {name: shop, type: string}
  - {name: amount, type: decimal, scale: 2}
`

const salesKPI = `feed: sales
dimensions: [shop]
measures:
  - {name: total, sum: amount}
`

// site is a project in Shanghai with the feed sales and a KPI over it, on a clock of its own.
type site struct {
	*testenv.Project
	*Archiver
	t      *testing.T
	at     stores.Addresses
	kpis   *kpi.Engine
	loader *layers.Loader
	now    time.Time
	files  int
}

// newSite keeps its archive at an address, or else in its own folder.
func newSite(t *testing.T, address string, more files) *site {
	t.Helper()
	at := testenv.Addresses(t)
	at.Archive = address
	return siteOn(t, at, more)
}

func siteOn(t *testing.T, at stores.Addresses, more files) *site {
	t.Helper()
	s := &site{t: t, at: at, now: day("2030-04-15"), Project: testenv.New(t, files{
		project.File: "timezone: Asia/Shanghai\n", "feeds/sales.yaml": salesFeed, "kpis/sales.yaml": salesKPI,
	})}
	s.change(more)
	return s
}

func day(text string) time.Time {
	parsed, err := time.Parse(time.DateOnly, text)
	if err != nil {
		panic(err)
	}
	return parsed
}

// change writes files, and starts anew as the next command would.
func (s *site) change(more files) {
	s.t.Helper()
	s.Write(more)
	p := s.Load()
	opened, err := stores.Open(s.t.Context(), p, s.at, func(string) {})
	s.must(err)
	s.t.Cleanup(opened.Close)
	engine, loader, err := kpi.Open(s.t.Context(), p, opened, feedtx.Options{Now: func() time.Time { return s.now }})
	s.must(err)
	s.loader = loader
	s.kpis, s.Archiver = engine, New(p, opened, loader.Feeds)
}

var seaweed = sync.OnceValues(func() (*servers.Daemon, error) {
	server, err := servers.SeaweedFS(context.Background())
	if err == nil {
		testenv.AtEnd(server.Stop)
	}
	return server, err
})

// bucket is the address of a bucket on the shared SeaweedFS.
func bucket(t *testing.T, name string) string {
	t.Helper()
	server, err := seaweed()
	if err != nil {
		t.Fatal(err)
	}
	address, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	address.Path = name
	return address.String()
}

func onBothStorages(t *testing.T, test func(t *testing.T, address string)) {
	t.Parallel()
	for name, address := range map[string]func(*testing.T) string{"folder": (*testing.T).TempDir, "S3": func(t *testing.T) string { return bucket(t, "decant") }} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, address(t))
		})
	}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) refused(err error, piece string) {
	s.t.Helper()
	if err == nil || !strings.Contains(err.Error(), piece) {
		s.t.Fatalf("the error is %v, and should say %q", err, piece)
	}
}

func (s *site) equal(what string, got []string, want ...string) {
	s.t.Helper()
	if !slices.Equal(got, want) {
		s.t.Fatalf("%s\n got: %q\nwant: %q", what, got, want)
	}
}

func (s *site) sales() *project.Feed {
	feed, err := s.project.Feed("sales")
	s.must(err)
	return feed
}

// offer gives the batch of a new file with these lines, however it ends.
func (s *site) offer(lines ...string) *control.Batch {
	s.t.Helper()
	var header []string
	for _, column := range s.sales().Columns {
		header = append(header, column.Name)
	}
	s.files++
	name := fmt.Sprintf("inbox/%d.csv", s.files)
	s.Write(files{name: strings.Join(header, ",") + "\n" + strings.Join(lines, "\n") + "\n"})
	batches, err := s.loader.Load(s.t.Context(), s.sales(), []string{name})
	s.must(err)
	return batches[len(batches)-1]
}

func (s *site) load(lines ...string) *control.Batch {
	s.t.Helper()
	return testenv.Published(s.t, s.offer(lines...))
}

// someSales has two months past retention, and the first moment that is not.
var someSales = []string{"1,2024-03-01 00:00:00,a,1.10", "2,2024-03-31 23:59:59,b,2.20", "3,2025-03-31 23:59:59,a,4", "4,2025-04-01 00:00:00,a,8"}

func lines(rows [][]export.Value) (all []string) {
	for _, row := range rows {
		var texts []string
		for _, value := range row {
			texts = append(texts, value.Text)
		}
		all = append(all, strings.TrimSpace(strings.Join(texts, " ")))
	}
	return all
}

func (s *site) sql(query string) []string {
	s.t.Helper()
	var table export.Table
	s.must(s.loader.Query(s.t.Context(), query, &table))
	return lines(table.Rows)
}

func (s *site) hasIDs(want ...string) {
	s.t.Helper()
	s.equal("DW's rows", s.sql("SELECT id FROM sales ORDER BY id"), want...)
}

// stored counts the rows of a table of ClickHouse, published or not.
func (s *site) stored(layer, table string, want int64) {
	s.t.Helper()
	got, err := s.stores.Warehouse.Count(s.t.Context(), fmt.Sprintf("%s_%s.`%s`", s.Name, layer, table))
	s.must(err)
	if got != want {
		s.t.Fatalf("%s has %d rows, want %d", table, got, want)
	}
}

func (s *site) ask(request kpi.Request) ([]string, error) {
	answer, err := s.kpis.Query(s.t.Context(), s.project.KPIs[0], request)
	if err != nil {
		return nil, err
	}
	return lines(answer.Rows), nil
}

func (s *site) answers(request kpi.Request, want ...string) {
	s.t.Helper()
	got, err := s.ask(request)
	s.must(err)
	s.equal("the KPI", got, want...)
}

// sound demands that DW agrees with the ledger, and that the KPI passes its tests.
func (s *site) sound() {
	s.t.Helper()
	_, err := reconcile.Audit(s.t.Context(), s.loader.Feeds, s.sales())
	s.must(err)
	results, err := s.kpis.Test(s.t.Context(), s.project.KPIs[0])
	s.must(err)
	for _, result := range results {
		s.equal("the failures of "+result.Test, result.Failures)
	}
}

// archives demands the months that go, each with its number of rows.
func (s *site) archives(want ...string) []Moved {
	s.t.Helper()
	moved, err := s.Archive(s.t.Context(), s.now, false)
	s.must(err)
	var got []string
	for _, m := range moved {
		got = append(got, fmt.Sprint(m.Month, " ", m.Rows))
	}
	s.equal("archived", got, want...)
	return moved
}

// restoreAll holds the months for a week.
func (s *site) restoreAll() (rows int64, err error) {
	restored, err := s.Restore(s.t.Context(), s.sales(), day("1900-01-01"), s.now, s.now.AddDate(0, 0, 7))
	for _, r := range restored {
		rows += r.Rows
	}
	return rows, err
}

func (s *site) restores(want int64) {
	s.t.Helper()
	rows, err := s.restoreAll()
	s.must(err)
	if rows != want {
		s.t.Fatalf("%d rows were restored, want %d", rows, want)
	}
}

func (s *site) storage() storage {
	opened, err := openStorage(s.at.Archive, s.Dir)
	s.must(err)
	s.t.Cleanup(opened.Close)
	return opened
}

func (s *site) hasObjects(want int) {
	s.t.Helper()
	keys, err := keysUnder(s.t.Context(), s.storage(), s.Name+"/")
	s.must(err)
	if len(keys) != want {
		s.t.Fatalf("the storage has %q, want %d objects", keys, want)
	}
}

// elsewhere is the same project in a new folder, on embedded stores that are empty.
func (s *site) elsewhere() *site {
	other := &site{t: s.t, at: stores.Addresses{Archive: s.at.Archive}, now: s.now, files: s.files, Project: new(*s.Project)}
	other.Dir = s.t.TempDir()
	s.must(os.CopyFS(other.Dir, os.DirFS(s.Dir)))
	s.must(os.RemoveAll(other.Dir + "/" + stores.Folder + "/on-servers"))
	other.change(nil)
	return other
}
