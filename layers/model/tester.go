package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Tester computes models without storing anything. It takes no lock.
type Tester struct {
	Reader feedtable.Reader
	Ledger Ledger
}

// Result is that of one test of a model.
type Result struct {
	Model  string `json:"model"`
	Test   string `json:"test" doc:"recomputation, or example: NAME."`
	Passed bool   `json:"passed"`
	Detail string `json:"detail" doc:"What differs, or what could not be compared."`
}

// Test compares a model's stored rows with a full recomputation, and runs its examples. A difference is a Result, and no error.
func (t Tester) Test(ctx context.Context, model *project.Feed) (results []Result, err error) {
	run := func(name string, test func() (passed bool, detail string, err error)) {
		if err != nil {
			return
		}
		result := Result{Model: model.Name, Test: name}
		result.Passed, result.Detail, err = test()
		if refusal, is := errors.AsType[*warehouse.Error](err); is {
			result.Passed, result.Detail, err = false, refusal.Error(), nil
		}
		results = append(results, result)
	}
	run("recomputation", func() (bool, string, error) { return t.recompute(ctx, model) })
	for _, example := range model.Model.Examples {
		run("example: "+example.Name, func() (bool, string, error) {
			difference, err := tryExample(ctx, t.Reader.Warehouse, model, example)
			return difference == "", difference, err
		})
	}
	return results, err
}

func (t Tester) recompute(ctx context.Context, model *project.Feed) (passed bool, detail string, err error) {
	survey, in, err := t.open(ctx, model)
	if err != nil {
		return false, "", err
	}
	standing, err := survey.Of(ctx, model)
	if err != nil {
		return false, "", err
	}
	own, err := t.Reader.ContentsAt(ctx, model, survey.states[model.Name])
	if err != nil {
		return false, "", err
	}
	archived := archivedFor(model, survey.states).days()
	if archived != nil {
		detail = message.Text("model.not_compared", "days", archived)
	}
	if archived.all() {
		return true, detail, nil
	}
	// The margin keeps `incremental` out of it.
	compared := archived.complement()
	stored := fmt.Sprintf("(SELECT * FROM %s WHERE %s)", own.Rows(), compared.hold(own.Tables.Time()))
	difference, err := compare(ctx, t.Reader.Warehouse, model, stored, in.rows(compared, lastDay-firstDay))
	switch {
	case err != nil || difference == "":
		return true, detail, err
	case standing.Remark() != "":
		return false, standing.Remark() + "; " + difference, nil
	}
	return false, difference, nil
}

func (t Tester) open(ctx context.Context, model *project.Feed) (*Survey, inputs, error) {
	survey, err := NewSurvey(ctx, t.Ledger)
	if err != nil {
		return nil, inputs{}, err
	}
	in, err := survey.inputsOf(ctx, t.Reader, model)
	for _, contents := range in.contents {
		// Such an input would be read through its new masks, whose key an error could quote.
		if feed := contents.Tables.Feed; err == nil && feed.Hashes() && !contents.Tables.IsCurrent(contents.Tables.Rows) && contents.Mark > 0 {
			err = project.Usage("model.input_pending", "model", model.Name, "input", feed.Name)
		}
	}
	return survey, in, err
}

// Preview writes the first rows that a model's query gives over the published rows of its inputs. It leaves w open.
func (t Tester) Preview(ctx context.Context, model *project.Feed, limit int, w export.Writer) error {
	_, in, err := t.open(ctx, model)
	if err != nil {
		return err
	}
	return t.Reader.Warehouse.Select(forQuery(ctx), fmt.Sprintf("SELECT * FROM %s LIMIT %d", in.rows(allDays, 0), limit), nil, w)
}
