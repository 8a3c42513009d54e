package console

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showDictionaries(r *request) error {
	all, err := r.user.Dictionaries.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	return r.show("dictionaries", all.Data)
}

func showDictionary(r *request) error {
	name := r.gin.Param("name")
	rows, err := r.rows(name, func(q *service.RowQuery, w export.Writer) (*string, error) {
		return r.user.Dictionaries.Entries(r.ctx, name, q, w)
	})
	if err != nil || rows == nil {
		return err
	} else if err := r.labelTable(name, &rows.Table); err != nil {
		return err
	}
	all, err := r.user.Dictionaries.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all.Data, func(d service.Dictionary) bool { return d.Name == name })
	if at < 0 {
		return service.AsNotFound(message.Plain(r.t("There is no such page")))
	}
	d := all.Data[at]
	feed, err := r.user.Project.Feed(name)
	if err != nil {
		return err
	}
	// An entry's link narrows the page down to it, and the form then has its values.
	links := make([]string, len(rows.Rows))
	for i, row := range rows.Rows {
		var key []string
		for at, column := range rows.Columns {
			if slices.Contains(d.Key, column.Name) {
				key = append(key, column.Name+"="+row[at].Text)
			}
			if field, err := feed.Field(column.Name); err == nil && len(rows.Rows) == 1 && r.query.Has("where") {
				text := ingest.SourceSpelling(feed, field, row[at].Text)
				r.preset("cell."+column.Name, text)
				r.preset("was."+column.Name, text)
			}
		}
		links[i] = r.link(each("where", key)...) + "#entry"
	}
	return r.show("dictionary", struct {
		service.Dictionary
		Rows     *rowsView
		Links    []string
		Editable bool
	}{d, rows, links, r.user.Batches.MayChange(name) && !feed.Masked()})
}

// oneLine is what a control of one line keeps of a text.
var oneLine = strings.NewReplacer("\r", "", "\n", "")

// entryEdit has the entry's key and the cells that were changed. Under another key than the form was opened with, those are the filled ones.
func (r *request) entryEdit(d *project.Feed) (edit service.EntryEdit, changes bool) {
	edit = service.EntryEdit{Edit: r.word("edit"), Values: map[string]string{}, Was: map[string]string{}}
	touched := func(name string) bool {
		return oneLine.Replace(r.typed("cell."+name)) != oneLine.Replace(r.typed("was."+name))
	}
	opened := !slices.ContainsFunc(d.Identity(), touched) && slices.ContainsFunc(d.Key, func(name string) bool { return r.typed("was."+name) != "" })
	for _, column := range d.Columns {
		switch name, text := column.Name, r.typed("cell."+column.Name); {
		case slices.Contains(d.Identity(), name):
			edit.Values[name] = text
		case edit.Edit != "set":
		case opened && touched(name):
			edit.Values[name], edit.Was[name] = text, r.typed("was."+name)
		case !opened && text != "":
			edit.Values[name] = text
		}
	}
	return edit, edit.Edit != "set" || !opened || len(edit.Was) > 0
}

func editEntry(r *request) error {
	edit := service.EntryEdit{Edit: r.word("edit")}
	if d, err := r.user.Project.Feed(r.gin.Param("name")); err == nil {
		var changes bool
		if edit, changes = r.entryEdit(d); !changes {
			return r.leave(r.self(), notice{Tone: quiet, Text: r.t("No cell was edited, so nothing has changed.")})
		}
	}
	made, err := r.user.Dictionaries.EditEntry(r.ctx, r.gin.Param("name"), edit)
	if err == nil {
		clear(r.query)
	}
	return r.corrected(r.gin.Param("name"), made, err, showDictionary)
}

func showRevisions(r *request) error {
	var q service.RevisionQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	q.Name = r.gin.Param("name")
	revisions, err := r.user.Dictionaries.Revisions(r.ctx, &q)
	if err != nil {
		return err
	}
	return r.show("revisions", struct {
		Name string
		*service.List[service.Revision]
	}{q.Name, revisions})
}
