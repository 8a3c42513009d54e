package service

import (
	"context"
	"slices"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/rejects"
)

// Export writes all that a search finds, and leaves w open. Each feed has a column for each of its values, and in a workbook a sheet.
// Where several feeds must share one table, their values are JSON.
func (a Rejects) Export(ctx context.Context, q *RejectQuery, lang language.Tag, w export.Writer) (Purge, error) {
	s, err := a.search(ctx, "export rejects", q)
	if err != nil {
		return s.Purge, err
	}
	book, isBook := w.(export.Book)
	table := rejectTable{lang: lang}
	if q.Feed != "" {
		table.feed = s.feeds[0]
	}
	return s.Purge, a.r.query(ctx, true, func(ctx context.Context) (err error) {
		if !isBook {
			err = w.Header(table.columns())
		}
		var sheet *project.Feed
		for i := 0; i < len(s.feeds) && err == nil; i++ {
			err = a.r.app.Loader.Rejects.List(ctx, s.feeds[i], s.filter, func(r *rejects.Reject) error {
				if isBook && sheet != s.feeds[i] {
					sheet, table.feed = s.feeds[i], s.feeds[i]
					if err := book.Sheet(sheet.Name, table.columns()); err != nil {
						return err
					}
				}
				return w.Row(table.row(r, a.r.Project))
			})
		}
		if isBook && sheet == nil && err == nil {
			err = w.Header(table.columns())
		}
		return err
	})
}

// rejectTable lays out the rejects of one feed, or without one those of any.
type rejectTable struct {
	lang language.Tag
	feed *project.Feed
	own  []string
}

func (t *rejectTable) columns() []export.Column {
	columns := export.Columns("id", "feed", "batch", "source", "line", "class", "problems", "time", "loaded_at", "state", "closed_by", "note")
	if t.feed == nil {
		columns = append(columns, export.Columns("values", "found")...)
	}
	for i, column := range columns {
		columns[i].Label = message.Heading(column.Name, t.lang)
	}
	if t.own = nil; t.feed == nil {
		return columns
	}
	for _, field := range t.feed.Fields {
		if !slices.ContainsFunc(t.feed.Derive, func(d *project.Derive) bool { return d.Name == field.Name }) {
			t.own = append(t.own, field.Name)
		}
	}
	t.own = append(t.own, feedtable.RawValue)
	for _, name := range t.own {
		columns = append(columns, export.Column{Name: "values." + name, Label: message.Heading("values", t.lang) + "." + name})
	}
	return columns
}

func (t *rejectTable) row(r *rejects.Reject, p *project.Project) []export.Value {
	term := func(name string) export.Value {
		if t.lang != language.English {
			name = message.Term(name, t.lang)
		}
		return export.Text(name)
	}
	row := []export.Value{export.Text(r.ID), export.Text(r.Feed), export.Int(r.Batch), export.Text(r.Source), export.Int(r.Line), term(r.Class),
		export.Text(r.ReasonIn(t.lang)), export.Time(r.Time, p.Zone), export.Time(r.LoadedAt, p.Zone), term(r.State), export.Text(r.ClosedBy), export.Text(r.Note)}
	for _, name := range t.own {
		row = append(row, export.Text(r.Values[name]+r.Found[name]))
	}
	if t.feed == nil {
		row = append(row, export.Object(r.Values), export.Object(r.Found))
	}
	return row
}
