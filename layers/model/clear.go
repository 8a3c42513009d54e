package model

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/querytree"
)

// textSources has, for each column of text, the inputs' columns of text that it is made of.
// Where the query does not show that, it is every one that it names.
func (b *build) textSources(ctx context.Context) (map[string][]control.Column, error) {
	lineage, err := Tester{Reader: b.locked.Reader}.Lineage(ctx, b.model)
	named, sources := b.model.Model.Query.Names(), map[string][]control.Column{}
	for _, column := range b.model.Columns {
		from, known := lineage[column.From[0]]
		for _, input := range b.model.Inputs() {
			for _, theirs := range input.Fields {
				read := slices.Contains(from, querytree.Column{Table: input.Name, Name: theirs.Name}) || !known && (theirs.Name == column.Name || slices.Contains(named, theirs.Name))
				if read && column.Type.Textual() && theirs.Type.Textual() && !theirs.Masked() {
					sources[column.Name] = append(sources[column.Name], control.Column{Feed: input.Name, Name: theirs.Name})
				}
			}
		}
	}
	return sources, err
}

// clearAfter follows the sources through any models to feeds and dictionaries. Unless all rows are swapped, some may have what earlier builds read.
func (b *build) clearAfter(sources map[string][]control.Column) map[string][]control.Column {
	all := map[string][]control.Column{}
	add := func(name string, more ...control.Column) {
		for _, column := range more {
			if !slices.Contains(all[name], column) {
				all[name] = append(all[name], column)
			}
		}
	}
	for name, direct := range sources {
		for _, source := range direct {
			if theirs := b.survey.states[source.Feed].Snapshot.Built; theirs != nil {
				add(name, theirs.Clear[source.Name]...)
			} else {
				add(name, source)
			}
		}
	}
	if before := b.tx.Before.Built; before != nil && b.tx.Batch.Mode != project.Replace {
		for name, earlier := range before.Clear {
			add(name, earlier...)
		}
	}
	return all
}

// exposes tells whether a model's rows have in clear what a feed's tables have since come to mask.
func (s *Survey) exposes(model *project.Feed) bool {
	return s.states[model.Name].Snapshot.Built.HasInClear("", func(source control.Column) bool {
		schema := s.states[source.Feed].Schema
		return schema != nil && slices.ContainsFunc(schema.Fields, func(field project.Field) bool { return field.Name == source.Name && field.Masked() })
	})
}
