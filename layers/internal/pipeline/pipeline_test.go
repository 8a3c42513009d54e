package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/internal/planner"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// run sends the orders of some files through the pipeline, and gives its outcome and the number of batches that the ledger has then.
func run(t *testing.T, s *apptest.Shop, request pipeline.Request, files ...[]string) (outcome pipeline.Outcome, ledger int) {
	t.Helper()
	s.Run()
	p := pipeline.Pipeline{Planner: planner.Planner{Reader: s.Loader.Feeds.Reader}}
	assert.NilError(t, s.Loader.Feeds.WithMigrated(t.Context(), s.Orders, func(ctx context.Context, c *feedtx.Locked) error {
		plan, err := p.Planner.Plan(ctx, c.Feed, control.KindLoad)
		assert.NilError(t, err)
		batch := c.NewBatch(control.KindLoad, c.Feed.Load)
		for i, rows := range files {
			name := fmt.Sprint(i, ".csv")
			s.Folder.Write(testenv.Files{name: strings.Join(rows, "\n") + "\n"})
			batch.Files, request.Inputs = append(batch.Files, &control.File{Name: name}), append(request.Inputs, ingest.Input{Name: name, Path: s.Project.Path(name)})
		}
		outcome, err = p.Run(ctx, c, batch, plan, request)
		return err
	}))
	batches, err := s.Stores.Control.Batches(t.Context(), control.BatchFilter{Feed: s.Orders.Name})
	assert.NilError(t, err)
	return outcome, len(batches)
}

var (
	good     = []string{"id,day,amount,till", "1,2024-01-01,1,A"}
	rejected = []string{"id,day,amount,till", "2,2024-01-01,x,A"}
	foreign  = []string{"other,columns", "1,2"}
)

func TestARequestThatComesToNothingLeavesNoTrace(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(apptest.Orders, "max_rejects: 100%", "max_rejects: 0", 1)})
	for name, c := range map[string]struct {
		request pipeline.Request
		files   [][]string
		want    pipeline.Outcome
	}{
		"unreadable files":   {files: [][]string{foreign, good, foreign}, want: pipeline.Outcome{BadFiles: []uint32{0, 2}}},
		"past the tolerance": {files: [][]string{good, rejected}, want: pipeline.Outcome{BadFiles: []uint32{1}}},
		"not wanted":         {request: pipeline.Request{Wanted: func(context.Context) (bool, error) { return false, nil }}, files: [][]string{good}},
		"all rejected anew":  {request: pipeline.Request{Unasked: true, Lenient: true}, files: [][]string{rejected}},
		"outside of a scope": {request: pipeline.Request{Scope: map[string][]string{"till": {"B"}}}, files: [][]string{good}, want: pipeline.Outcome{OutOfScope: true}},
	} {
		outcome, ledger := run(t, s, c.request, c.files...)
		assert.Check(t, reflect.DeepEqual(outcome, c.want) && ledger == 0, "%s: %+v, and %d batches", name, outcome, ledger)
		assert.Check(t, s.Rows() == nil && s.Rejects() == nil, name)
	}
}

func TestABatchEndsInTheLedgerWithItsReason(t *testing.T) {
	s := apptest.NewShop(t, "")
	lost := func(context.Context) (bool, error) { return false, errors.New("the line broke") }
	for i, c := range []struct {
		request pipeline.Request
		file    []string
		status  control.Status
		reason  string
	}{
		{pipeline.Request{}, foreign, control.Failed, "0.csv"},
		{pipeline.Request{Wanted: lost}, good, control.Failed, "the line broke"},
		{pipeline.Request{Hold: "it came twice"}, good, control.Held, "it came twice"},
		{pipeline.Request{Hold: "it came twice", Lenient: true}, good, control.Published, ""},
	} {
		outcome, ledger := run(t, s, c.request, c.file)
		assert.Equal(t, outcome.Batch.Status, c.status)
		assert.Check(t, strings.Contains(outcome.Batch.Reason, c.reason), outcome.Batch.Reason)
		assert.Equal(t, ledger, i+1)
	}
	assert.DeepEqual(t, s.Rows(), good[1:])
}
