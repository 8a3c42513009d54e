package catalogue

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/querytree"
	"github.com/decant-etl/decant/layers/model"
)

// ModelEntry is what a feed has whose rows are those of a query. Its inputs are those that the catalogue has.
type ModelEntry struct {
	SQL         string            `json:"sql,omitempty" doc:"Only for a reader who may use all rows of all its inputs."`
	Inputs      []string          `json:"inputs" nullable:"false"`
	Incremental map[string]string `json:"incremental,omitempty" doc:"By input, how many earlier days a day needs, such as 6d."`
	Standing
}

// Standing says whether a model's rows are those that its query would give now.
type Standing struct {
	Stale  bool   `json:"stale" doc:"The model, or one of its inputs, needs a build."`
	Detail string `json:"detail" doc:"What a reader of its rows should know. It is empty if they are right."`
}

// Lineages has that of each model's columns.
type Lineages map[*project.Feed]querytree.Lineage

// Trace has ClickHouse read the queries of a project's models. The result holds for as long as the project does.
func Trace(ctx context.Context, p *project.Project, models model.Tester) (all Lineages, err error) {
	all = Lineages{}
	for _, feed := range p.Models() {
		if all[feed], err = models.Lineage(ctx, feed); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Models has what the stores know of them.
type Models struct {
	Lineages  Lineages
	Standings map[*project.Feed]Standing
}

// describe adds what is particular to a model, as far as it concerns the feeds that are shown.
func (m Models) describe(f *Feed, feed *project.Feed, shown []*project.Feed) {
	f.Source, f.Load = Source{Kind: "model"}, "build"
	f.Model = &ModelEntry{SQL: feed.Model.Query.Text, Inputs: []string{}, Incremental: map[string]string{}, Standing: m.Standings[feed]}
	inputs := map[string]*project.Feed{}
	for _, input := range feed.Inputs() {
		if !slices.Contains(shown, input) {
			continue
		}
		inputs[input.Name], f.Model.Inputs = input, append(f.Model.Inputs, input.Name)
		if days, listed := feed.Model.Incremental[input.Name]; listed {
			f.Model.Incremental[input.Name] = fmt.Sprintf("%dd", days)
		}
	}
	for i := range f.Columns {
		column := &f.Columns[i]
		column.From = nil
		for _, from := range m.Lineages[feed][column.Name] {
			if input := inputs[from.Table]; input != nil && columnsAmong(input, []string{from.Name}) != nil {
				column.Inputs = append(column.Inputs, Place{from.Table, from.Name})
			}
		}
	}
}
