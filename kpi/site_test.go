package kpi

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// salesFeed is what most tests load. Its lines are id,at,shop,customer,amount.
const salesFeed = `source: {files: inbox/*.csv}
columns:
  - {name: id, type: int}
  - {name: at, type: datetime}
  - {name: shop, type: string}
  - {name: customer, type: string}
  - {name: amount, type: decimal, scale: 2}
key: [id]
time: at
`

// site is a project in Shanghai with the feed sales, and a KPI of the same name over it.
type site struct {
	*testenv.Project
	*Engine
	t     *testing.T
	files int
}

func newSite(t *testing.T, kpi string, more testenv.Files, derived ...feedtx.Participant) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, Project: testenv.New(t, testenv.Files{
		project.File: "timezone: Asia/Shanghai\n", "feeds/sales.yaml": salesFeed, "kpis/sales.yaml": "feed: sales\n" + kpi,
	})}
	s.change(more, derived...)
	return s
}

// change writes files, and starts anew as the next command would.
func (s *site) change(files testenv.Files, derived ...feedtx.Participant) {
	s.t.Helper()
	s.Write(files)
	p, stores := s.Open()
	var err error
	s.Engine, _, err = Open(s.t.Context(), p, stores, feedtx.Options{Participants: derived})
	s.must(err)
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) sales() *plan {
	k, err := s.project.KPI("sales")
	s.must(err)
	return s.plans[k]
}

func (s *site) itIs(moment string) {
	now, err := time.ParseInLocation("2006-01-02 15:04", moment, s.project.Zone)
	s.must(err)
	s.now = func() time.Time { return now }
}

// offer gives the batch of a new file with these lines, however it ends.
func (s *site) offer(lines ...string) *control.Batch {
	s.t.Helper()
	s.files++
	name := fmt.Sprintf("inbox/%d.csv", s.files)
	s.Write(testenv.Files{name: "id,at,shop,customer,amount\n" + strings.Join(lines, "\n") + "\n"})
	batches, err := s.loader.Load(s.t.Context(), s.sales().Feed, []string{name})
	s.must(err)
	return batches[len(batches)-1]
}

func (s *site) load(lines ...string) *control.Batch {
	s.t.Helper()
	return testenv.Published(s.t, s.offer(lines...))
}

// answers demands the whole answer, each row as its values with spaces between.
func (s *site) answers(request Request, want ...string) *Answer {
	s.t.Helper()
	answer, err := s.Query(s.t.Context(), s.sales().KPI, request)
	s.must(err)
	var got []string
	for _, row := range answer.Rows {
		var texts []string
		for _, value := range row {
			texts = append(texts, figure{shown: value}.String())
		}
		got = append(got, strings.Join(texts, " "))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		s.t.Errorf("%+v\n got: %q\nwant: %q", request, got, want)
	}
	return answer
}

// failures runs all tests, and has what each of those that failed says.
func (s *site) failures() map[string]string {
	s.t.Helper()
	results, err := s.Test(s.t.Context(), s.sales().KPI)
	s.must(err)
	failures := map[string]string{}
	for _, result := range results {
		if result.Checked == 0 {
			s.t.Errorf("the %s test compared nothing", result.Test)
		}
		if len(result.Failures) > 0 {
			failures[result.Test] = strings.Join(result.Failures, "\n")
		}
	}
	return failures
}

func (s *site) passes() {
	s.t.Helper()
	if failures := s.failures(); len(failures) > 0 {
		s.t.Errorf("sound figures fail: %v", failures)
	}
}

func names(list string) []string { return strings.Fields(list) }
