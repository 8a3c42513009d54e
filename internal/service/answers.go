package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/divergence"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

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
	Compare   []string `query:"compare" doc:"Any of yoy, pop, ytd, ytd_yoy, year_start, rank and share."`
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
	Staleness
	Differences []divergence.Mismatch `json:"differences,omitempty" doc:"Where the branches have computed these figures differently. The notices word them."`
}

// Answer is a page of a KPI's rows. It is shared, so it must not be changed.
type Answer struct {
	export.Table
	Next *string
	Freshness

	basis   kpi.Basis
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
func (a KPIs) Ask(ctx context.Context, q *KPIQuery) (*Answer, error) {
	k, err := a.kpi(q.Name)
	if err != nil {
		return nil, err
	}
	if q.Whole() {
		asked := *q
		asked.Where = auditedConditions(k.Reads(), q.Where)
		if err := a.r.Audit(ctx, "export kpi", k.Name, described(asked)); err != nil {
			return nil, err
		}
	}
	feeds := a.r.Project.Consulted(k)
	for _, d := range k.Dimensions {
		if d.Hierarchy != nil {
			feeds = append(feeds, d.Hierarchy)
		}
	}
	standing, err := a.r.control.Standing(ctx, k.Name, namesOf(feeds))
	if err != nil {
		return nil, err
	}
	staleness, err := a.r.Models.staleness(ctx, a.r.Project.Consulted(k))
	if err != nil {
		return nil, err
	}
	request := kpi.Request{
		Measures: q.Measures, By: q.By, Grain: q.Grain, From: q.From, To: q.To, Period: q.Period, Where: q.Where, Scope: a.r.Who.Scope, Compare: q.Compare,
		Moving: q.Moving, Rollup: q.Rollup, Depth: q.Depth, Subtotals: q.Subtotals, Fill: q.Fill, Sort: q.Sort, Top: q.Top,
	}
	whole, err := a.r.service.answers.get(ctx, answerKey(k, request, standing), func() (answer *Answer, err error) {
		err = a.r.query(ctx, q.Whole(), func(ctx context.Context) (err error) {
			answer, err = a.compute(ctx, k, request, standing)
			return err
		})
		return answer, err
	})
	if err == nil {
		whole, err = a.compared(ctx, whole.marked(staleness), q.Whole())
	}
	if err != nil || q.Whole() {
		return whole, err
	}
	return whole.page(q.Page)
}

func (a KPIs) compute(ctx context.Context, k *project.KPI, request kpi.Request, standing control.Standing) (*Answer, error) {
	found, err := a.r.app.KPIs.Query(ctx, k, request)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Table: *found.Table, basis: found.Basis, Freshness: Freshness{Mark: found.Mark, PublishedAt: a.r.local(standing.PublishedAt), Tests: "untested"}}
	answer.encoded = new(atomic.Pointer[[]byte])
	tests, err := a.r.control.LatestKPITests(ctx, k.Name)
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
		return nil, invalid("cursor", "request.answer_cursor_invalid")
	}
	part, rows := *a, a.Rows[min(offset, len(a.Rows)):]
	size := min(cmp.Or(max(0, p.Limit), MaxLimit), len(rows))
	part.Rows = rows[:size]
	if size < len(rows) {
		part.Next = new(fmt.Sprintf("%d-%d", a.Mark, offset+size))
	}
	if size < len(a.Rows) {
		part.encoded = new(atomic.Pointer[[]byte])
	}
	return &part, nil
}
