package desk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

// KPI says what can be asked of one.
type KPI struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Feed        string `json:"feed"`
	Dimensions  []Term `json:"dimensions" nullable:"false"`
	Measures    []Term `json:"measures" nullable:"false"`
}

// Term is a dimension or a measure.
type Term struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	Hierarchy   string `json:"hierarchy,omitempty" doc:"The dictionary that arranges a dimension's values in a tree."`
}

// mayAsk demands that each column of the scope is a dimension, and that each feed which is read is within reach.
func (v *Visit) mayAsk(k *project.KPI) bool {
	for name := range v.Who.Scope {
		if _, err := k.Dimension(name); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(k.Reads(), func(feed *project.Feed) bool { return !v.Who.Reaches(feed) })
}

// KPIs lists those that the visitor may ask for.
func (v *Visit) KPIs(_ context.Context, page *Page) (*List[KPI], error) {
	if err := v.Need(access.Analyst); err != nil {
		return nil, err
	}
	var all []KPI
	for _, k := range v.Project.KPIs {
		listed := KPI{Name: k.Name, Label: cmp.Or(k.Label, k.Name), Description: k.Description, Feed: k.Feed.Name, Dimensions: []Term{}, Measures: []Term{}}
		for _, d := range k.Dimensions {
			term := Term{Name: d.Name, Label: cmp.Or(d.Label, d.Name)}
			if d.Hierarchy != nil {
				term.Hierarchy = d.Hierarchy.Name
			}
			listed.Dimensions = append(listed.Dimensions, term)
		}
		for _, m := range k.Measures {
			if !m.Hidden {
				listed.Measures = append(listed.Measures, Term{Name: m.Name, Label: cmp.Or(m.Label, m.Name), Description: m.Description})
			}
		}
		if v.mayAsk(k) {
			all = append(all, listed)
		}
	}
	return pageOf(all, page)
}

func (v *Visit) kpi(name string) (*project.KPI, error) {
	if err := v.Need(access.Analyst); err != nil {
		return nil, err
	}
	k, err := v.Project.KPI(name)
	if err == nil && v.mayAsk(k) {
		return k, nil
	} else if v.Who.Limited() {
		return nil, Forbidden(fmt.Sprintf("%q is not among the KPIs that you may ask for", name))
	}
	return nil, NotFound(err.Error())
}

// KPIQuery is a question to a KPI.
type KPIQuery struct {
	Name      string   `path:"name"`
	Measures  []string `query:"measures" doc:"By default all."`
	By        []string `query:"by" doc:"The dimensions to split by."`
	Grain     string   `query:"grain" doc:"hour, day, week, month, quarter or year."`
	From      string   `query:"from" doc:"The first day, such as 2024-03-01."`
	To        string   `query:"to" doc:"The last day, included."`
	Period    string   `query:"period" doc:"In place of from and to: yesterday, this_year, last_month, last_30_days and the like."`
	Where     []string `query:"where,explode" doc:"DIMENSION=VALUE. It may be repeated; values of one dimension are alternatives."`
	Compare   []string `query:"compare" doc:"Any of yoy, pop, ytd and ytd_yoy."`
	Moving    int      `query:"moving" minimum:"0" doc:"Adds each measure over so many periods."`
	Rollup    string   `query:"rollup" doc:"A dimension each of whose values takes in those below it in its hierarchy."`
	Depth     int      `query:"depth" minimum:"0" doc:"Keeps one level of the rollup; 1 is the top."`
	Subtotals bool     `query:"subtotals"`
	Fill      bool     `query:"fill" doc:"Gives a row also for a period without data."`
	Sort      []string `query:"sort" doc:"Columns of the answer; -NAME is descending."`
	Top       int      `query:"top" minimum:"0" doc:"Keeps so many rows of each period."`
	Page
}

// Freshness says what an answer was made from.
type Freshness struct {
	Mark        uint32     `json:"mark" doc:"Rises with each change to the feed."`
	PublishedAt *time.Time `json:"published_at" doc:"When the feed's last batch was published."`
	Tests       string     `json:"tests" enum:"passed,failed,untested" doc:"How the last result of each of the KPI's tests stands."`
}

// Answer is a page of a KPI's rows. It is shared, so it must not be changed.
type Answer struct {
	export.Table
	Next *string
	Freshness

	encoded *atomic.Pointer[[]byte]
}

// Encoded remembers what encode gives, for as long as the answer is cached.
func (a *Answer) Encoded(encode func() ([]byte, error)) ([]byte, error) {
	if text := a.encoded.Load(); text != nil {
		return *text, nil
	}
	text, err := encode()
	if err == nil {
		a.encoded.Store(&text)
	}
	return text, err
}

// Ask answers from the cache for as long as nothing that the answer rests on has changed.
func (v *Visit) Ask(ctx context.Context, q *KPIQuery) (*Answer, error) {
	k, err := v.kpi(q.Name)
	if err != nil {
		return nil, err
	}
	if q.Whole() {
		if err := v.Audit(ctx, "export kpi", k.Name, described(*q)); err != nil {
			return nil, err
		}
	}
	feeds := k.Reads()
	for _, d := range k.Dimensions {
		if d.Hierarchy != nil {
			feeds = append(feeds, d.Hierarchy)
		}
	}
	standing, err := v.control.Standing(ctx, k.Name, namesOf(feeds))
	if err != nil {
		return nil, err
	}
	request := kpi.Request{
		Measures: q.Measures, By: q.By, Grain: q.Grain, From: q.From, To: q.To, Period: q.Period, Where: q.Where, Scope: v.Who.Scope, Compare: q.Compare,
		Moving: q.Moving, Rollup: q.Rollup, Depth: q.Depth, Subtotals: q.Subtotals, Fill: q.Fill, Sort: q.Sort, Top: q.Top,
	}
	whole, err := v.desk.answers.get(ctx, answerKey(k, request, standing), func() (answer *Answer, err error) {
		err = v.query(ctx, q.Whole(), func(ctx context.Context) (err error) {
			answer, err = v.compute(ctx, k, request, standing)
			return err
		})
		return answer, err
	})
	if err != nil || q.Whole() {
		return whole, err
	}
	return whole.page(q.Page)
}

func namesOf(feeds []*project.Feed) []string {
	names := make([]string, len(feeds))
	for i, feed := range feeds {
		names[i] = feed.Name
	}
	return names
}

func (v *Visit) compute(ctx context.Context, k *project.KPI, request kpi.Request, standing control.Standing) (*Answer, error) {
	found, err := v.engines.KPIs.Query(ctx, k, request)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Table: *found.Table, Freshness: Freshness{Mark: found.Mark, PublishedAt: v.local(standing.PublishedAt), Tests: "untested"}}
	answer.encoded = new(atomic.Pointer[[]byte])
	tests, err := v.control.LatestKPITests(ctx, k.Name)
	if slices.ContainsFunc(tests, func(t *control.KPITest) bool { return len(t.Failures) > 0 }) {
		answer.Tests = "failed"
	} else if len(tests) > 0 {
		answer.Tests = "passed"
	}
	return answer, err
}

// page ties its cursor to the mark, so that no pages of two states are taken for one answer.
func (a *Answer) page(p Page) (*Answer, error) {
	mark, rest, _ := strings.Cut(p.Cursor, "-")
	offset, err := strconv.Atoi(rest)
	if p.Cursor != "" && (err != nil || offset < 0 || mark != fmt.Sprint(a.Mark)) {
		return nil, invalid("cursor", "the cursor is not of this answer, or the feed has changed since; start again without it")
	}
	part, rows := *a, a.Rows[min(offset, len(a.Rows)):]
	size := min(cmp.Or(max(0, p.Limit), MaxLimit), len(rows))
	if part.Rows = rows[:size]; size < len(rows) {
		part.Next = new(fmt.Sprintf("%d-%d", a.Mark, offset+size))
	}
	if size < len(a.Rows) {
		part.encoded = new(atomic.Pointer[[]byte])
	}
	return &part, nil
}

// KPITest is the last result of one of a KPI's tests.
type KPITest struct {
	Test     string     `json:"test"`
	Passed   bool       `json:"passed"`
	RanAt    *time.Time `json:"ran_at"`
	Failures []string   `json:"failures" nullable:"false" doc:"Left empty for an asker who has a scope."`
}

// Named is a query for the list that belongs to one named thing.
type Named struct {
	Name string `path:"name"`
	Page
}

// KPITests lists how a KPI's tests stand.
func (v *Visit) KPITests(ctx context.Context, q *Named) (*List[KPITest], error) {
	k, err := v.kpi(q.Name)
	if err != nil {
		return nil, err
	}
	results, err := v.control.LatestKPITests(ctx, k.Name)
	if err != nil {
		return nil, err
	}
	tests := make([]KPITest, len(results))
	for i, r := range results {
		if tests[i] = (KPITest{r.Test, len(r.Failures) == 0, v.local(&r.RanAt), []string{}}); !v.Who.Scoped() {
			tests[i].Failures = append(tests[i].Failures, r.Failures...)
		}
	}
	return pageOf(tests, &q.Page)
}
