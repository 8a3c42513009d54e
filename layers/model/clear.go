package model

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/querytree"
)

// clearSources has, for each column of text, the unmasked texts of feeds and dictionaries that it is made of, through any models.
// Where the query does not show that, it is every one that it names.
func (b *build) clearSources(ctx context.Context) (map[string][]control.Column, error) {
	lineage, err := Tester{Reader: b.locked.Reader}.Lineage(ctx, b.model)
	named, sources := b.model.Model.Query.Names(), map[string][]control.Column{}
	for _, column := range b.model.Columns {
		from, known := lineage[column.From[0]]
		for _, input := range b.model.Inputs() {
			for _, theirs := range input.Fields {
				read := slices.Contains(from, querytree.Column{Table: input.Name, Name: theirs.Name}) || !known && (theirs.Name == column.Name || slices.Contains(named, theirs.Name))
				if read && column.Type.Textual() {
					sources[column.Name] = append(sources[column.Name], b.clearIn(input, theirs)...)
				}
			}
		}
	}
	return sources, err
}

func (b *build) clearIn(input *project.Feed, field *project.Field) []control.Column {
	if built := b.survey.states[input.Name].Snapshot.Built; built != nil {
		return built.Clear[field.Name]
	} else if field.Masked() || !field.Type.Textual() {
		return nil
	}
	return []control.Column{{Feed: input.Name, Name: field.Name}}
}

// exposes tells whether a model's rows have in clear what a feed's tables have since come to mask.
func (s *Survey) exposes(model *project.Feed) bool {
	return s.states[model.Name].Snapshot.Built.HasInClear("", func(source control.Column) bool {
		schema := s.states[source.Feed].Schema
		return schema != nil && slices.ContainsFunc(schema.Fields, func(field project.Field) bool { return field.Name == source.Name && field.Masked() })
	})
}
