package kpi

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

// testExamples tries the KPI's own examples, and those of its component.
func (e *Engine) testExamples(ctx context.Context, k *project.KPI) (results []*control.KPITest, err error) {
	for _, example := range k.Examples {
		result, err := judge(ctx, k.Name, exampleTest+example.Name, func(ctx context.Context, v *verdict) error {
			return e.try(ctx, v, e.project, k.Feed.Name, k.Name, example)
		})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	if k.Component() == nil {
		return results, nil
	}
	inherited, err := e.TestComponent(ctx, k.Component())
	for _, result := range inherited {
		result.KPI = k.Name
	}
	return append(results, inherited...), err
}

// TestComponent tries a component's examples, each in the smallest project that can use it.
// The results have the component's name in place of a KPI's.
func (e *Engine) TestComponent(ctx context.Context, c *project.Component) (results []*control.KPITest, err error) {
	for _, example := range c.Examples {
		result, err := judge(ctx, c.Name, exampleTest+example.Name, func(ctx context.Context, v *verdict) error {
			folder, err := os.MkdirTemp("", "decant-example-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(folder) }()
			sandbox, err := c.Sandbox(e.project.Dir, folder, example)
			if err != nil {
				return err
			}
			kpi := ""
			if len(sandbox.KPIs) > 0 {
				kpi = project.SandboxName
			}
			return e.try(ctx, v, sandbox, project.SandboxName, kpi, example)
		})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// try loads an example's rows into empty stores by the way of every batch, and compares a KPI's
// answer or, if none is named, the feed's rows.
func (e *Engine) try(ctx context.Context, v *verdict, p *project.Project, feedName, kpiName string, example *project.Example) error {
	scratch, err := example.ScratchProject(p, feedName, e.loader.Describer(ctx))
	if err != nil {
		return err
	}
	feed, err := scratch.Feed(feedName)
	if err != nil {
		return err
	}
	return e.stores.WithScratch(ctx, scratch, func(s *stores.Stores) error {
		engine, loader, err := Open(ctx, scratch, s, feedtx.Options{Actor: "example"})
		if err != nil {
			return err
		}
		batches, err := loader.Run(ctx, feed)
		if err != nil {
			return err
		}
		for _, batch := range batches {
			if batch.Status != control.Published {
				v.fail("kpitest.batch_not_published", "feed", batch.Feed, "status", batch.Status, "reason", batch.Reason)
				return nil
			}
		}
		table, err := engine.exampleAnswer(ctx, feed, kpiName, example.Query)
		if err != nil {
			return err
		}
		compareExpected(v, table, example.Expect)
		if len(v.Failures) > 0 && len(batches) > 0 {
			explainRejects(v, batches[len(batches)-1])
		}
		return nil
	})
}

func (e *Engine) exampleAnswer(ctx context.Context, feed *project.Feed, kpiName string, q project.Question) (*export.Table, error) {
	if kpiName == "" {
		v, err := e.newReading().view(ctx, feed)
		if err != nil {
			return nil, err
		}
		table := &export.Table{}
		return table, e.warehouse.Select(ctx, "SELECT * FROM "+v.rows+" ORDER BY _row", nil, table)
	}
	k, err := e.project.KPI(kpiName)
	if err != nil {
		return nil, err
	}
	if q.Measures == nil {
		q.Measures = measureNames(k.Measures)
	}
	answer, err := e.Query(ctx, k, RequestOf(q))
	if err != nil {
		return nil, err
	}
	return answer.Table, nil
}

func compareExpected(v *verdict, table *export.Table, expected []map[string]*string) {
	v.expect(len(table.Rows) == len(expected), message.Text("kpitest.whole"), message.Text("kpi.row_count"),
		message.Text("kpitest.in_answer"), integer(len(table.Rows)), message.Text("kpitest.in_example"), integer(len(expected)))
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	for i, row := range table.Rows[:min(len(table.Rows), len(expected))] {
		place := fmt.Sprint("row ", i+1)
		for at := 0; at < len(row) && row[at].Kind == export.KindText; at++ {
			place += fmt.Sprintf(", %s=%s", names[at], row[at].Text)
		}
		for _, name := range slices.Sorted(maps.Keys(expected[i])) {
			at := slices.Index(names, name)
			if at < 0 {
				v.fail("kpitest.example_row", "row", i+1, "cause", project.UnknownName("noun.column", name, names))
				continue
			}
			got, want := figureOf(row[at]), figure{}
			if text := expected[i][name]; text != nil {
				want = figureOf(export.Value{Kind: max(row[at].Kind, export.KindText), Text: *text})
			}
			v.expect(got.equals(want), place, name, message.Text("kpitest.in_answer"), got, message.Text("kpitest.in_example"), want)
		}
	}
}

// explainRejects tells of rows that never reached the KPI, which is the usual reason for a surprise.
func explainRejects(v *verdict, batch *control.Batch) {
	for _, file := range batch.Files {
		for _, problem := range file.Details.Problems {
			v.fail("kpitest.row_rejected", "line", problem.Line, "class", problem.Class, "problem", list(problem.Column, problem.Message))
		}
	}
}
