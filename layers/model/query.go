package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// forQuery has the settings of a model's query.
func forQuery(ctx context.Context) context.Context {
	return warehouse.With(ctx, warehouse.Settings{"union_default_mode": "DISTINCT"})
}

func textOf(model *project.Feed) string { return usersql.Runnable(model.Model.Query.Text) }

// enclosed is the query in parentheses. The line break ends any comment in it.
func enclosed(model *project.Feed) string { return "(" + textOf(model) + "\n)" }

// over is a model's query with another query in place of each input.
func over(model *project.Feed, rowsOf func(input *project.Feed) string) string {
	query := "SELECT * FROM " + enclosed(model)
	if len(model.Inputs()) == 0 {
		return query
	}
	return fmt.Sprintf("WITH %s %s", warehouse.List(model.Inputs(), func(input *project.Feed) string {
		return fmt.Sprintf("%s AS (%s)", warehouse.Name(input.Name), rowsOf(input))
	}), query)
}

// typed is a parenthesised query for the rows of another that meet a condition, in the types that DW has for the model.
func typed(model *project.Feed, query, condition string) string {
	columns := warehouse.List(model.Fields, func(field *project.Field) string { return stored(field, model.Zone) })
	named := warehouse.List(model.Columns, func(c *project.Column) string { return warehouse.Name(c.From[0]) + " AS " + warehouse.Name(c.Name) })
	return fmt.Sprintf("(SELECT %s FROM (SELECT %s FROM (%s) WHERE %s))", columns, named, query, condition)
}

// inputs has a model with one snapshot of each of its inputs.
type inputs struct {
	model    *project.Feed
	contents map[string]feedtable.Contents
}

// rows is a parenthesised query for the model's rows of some days. Of an input that `incremental` lists, it reads
// the days that these need and a margin on each side.
func (in inputs) rows(wanted days, margin int) string {
	return in.rowsFrom(wanted, func(lookback int) days { return wanted.widened(lookback+margin, margin) })
}

// rowsFrom is rows for any days of the listed inputs, which go by their look-back.
func (in inputs) rowsFrom(wanted days, read func(lookback int) days) string {
	query := over(in.model, func(input *project.Feed) string {
		c := in.contents[input.Name]
		rows := c.Tables.LiveRows(c.Snapshot, c.Tables.PublishedColumns())
		if lookback, listed := in.model.Model.Incremental[input.Name]; listed {
			rows += " AND " + read(int(lookback)).hold(c.Tables.Time())
		}
		return rows
	})
	time := warehouse.Name(in.model.Time)
	if wanted.all() {
		return typed(in.model, query, "true")
	}
	// A row without a time must fail here as it would in a full build.
	return typed(in.model, query, fmt.Sprintf("%s OR isNull(%s)", wanted.hold(time), time))
}

// archived has what the archive keeps a model from.
type archived struct {
	// own are the days of the model's own archived months, and reached those that need one of a listed input.
	own, reached days
	// whole is set if an input that every day needs has such a month.
	whole bool
}

func archivedFor(model *project.Feed, states map[string]control.FeedState) archived {
	a := archived{own: daysIn(states[model.Name].Snapshot.Away())}
	for _, input := range model.Inputs() {
		away := daysIn(states[input.Name].Snapshot.Away())
		if lookback, listed := model.Model.Incremental[input.Name]; listed {
			a.reached = a.reached.with(away.widened(0, int(lookback)))
		} else if away != nil {
			a.whole = true
		}
	}
	return a
}

// days lists those that cannot be built.
func (a archived) days() days {
	if a.whole {
		return allDays
	}
	return a.own.with(a.reached)
}

// archivedNeeds names the archived months that a build of some days needs: an error for each feed that has any.
func archivedNeeds(model *project.Feed, states map[string]control.FeedState, wanted days) (needs []error) {
	for _, feed := range append(slices.Clip(model.Inputs()), model) {
		read := allDays
		if lookback, listed := model.Model.Incremental[feed.Name]; listed || feed == model {
			read = wanted.widened(int(lookback), 0)
		}
		needed := func(m control.Month) bool { return wanted != nil && daysIn([]control.Month{m}).within(read) != nil }
		if err := feedtable.RefuseArchived(feed, states[feed.Name].Snapshot, needed); err != nil {
			needs = append(needs, err)
		}
	}
	return needs
}
