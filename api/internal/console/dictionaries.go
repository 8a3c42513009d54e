package console

import (
	"slices"

	"github.com/decant-etl/decant/internal/desk"
	"github.com/decant-etl/decant/internal/export"
)

func showDictionaries(r *request) error {
	all, err := r.visit.Dictionaries(r.ctx, &desk.Page{Limit: desk.MaxLimit})
	if err != nil {
		return err
	}
	return r.show("dictionaries", all.Data)
}

func showDictionary(r *request) error {
	name := r.gin.Param("name")
	rows, err := r.rows(name, func(q *desk.RowQuery, w export.Writer) (*string, error) { return r.visit.Entries(r.ctx, name, q, w) })
	if err != nil || rows == nil {
		return err
	}
	all, err := r.visit.Dictionaries(r.ctx, &desk.Page{Limit: desk.MaxLimit})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all.Data, func(d desk.Dictionary) bool { return d.Name == name })
	if at < 0 {
		return desk.NotFound(r.t("There is no such page"))
	}
	d := all.Data[at]
	// An entry's link narrows the page down to it, and the form then has its values.
	links := make([]string, len(rows.Rows))
	for i, row := range rows.Rows {
		var key []string
		for at, column := range rows.Columns {
			if slices.Contains(d.Key, column.Name) {
				key = append(key, column.Name+"="+row[at].Text)
			}
			if len(rows.Rows) == 1 && r.query.Has("where") {
				r.preset("cell."+column.Name, row[at].Text)
			}
		}
		links[i] = r.link(each("where", key)...) + "#entry"
	}
	return r.show("dictionary", struct {
		desk.Dictionary
		Rows  *rowsView
		Links []string
	}{d, rows, links})
}

func editEntry(r *request) error {
	edit := desk.EntryEdit{Edit: r.word("edit"), Values: map[string]string{}}
	if d, err := r.visit.Project.Feed(r.gin.Param("name")); err == nil {
		for _, column := range d.Columns {
			if edit.Edit == "set" || slices.Contains(d.Identity(), column.Name) {
				edit.Values[column.Name] = r.typed("cell." + column.Name)
			}
		}
	}
	made, err := r.visit.EditEntry(r.ctx, r.gin.Param("name"), edit)
	if err == nil {
		clear(r.query)
	}
	return r.made(made, err)
}

func showRevisions(r *request) error {
	var q desk.RevisionQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	q.Name = r.gin.Param("name")
	revisions, err := r.visit.Revisions(r.ctx, &q)
	if err != nil {
		return err
	}
	return r.show("revisions", struct {
		Name string
		*desk.List[desk.Revision]
	}{q.Name, revisions})
}
