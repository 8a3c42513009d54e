package console

import (
	"net/url"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showSQL(r *request) error { return r.showSQL(nil) }

func (r *request) showSQL(result *service.Result) error {
	if err := r.user.SQL.Allowed(); err != nil {
		return err
	}
	return r.show("sql", struct {
		Feeds  []*project.Feed
		Result *service.Result
	}{r.user.Feeds(), result})
}

func runSQL(r *request) error {
	result, err := r.user.SQL.Query(r.ctx, service.Statement{Query: r.typed("text")})
	if err != nil {
		return err
	}
	r.warn(result.Notices)
	if err := r.labelResult(&result.Table); err != nil {
		return err
	}
	return r.showSQL(result)
}

// makeModelOfSQL opens the editor of a new model on the page's query.
func makeModelOfSQL(r *request) error {
	name := r.word("name")
	if _, err := r.modelFiles(name); err != nil {
		return err
	} else if _, err := r.user.Project.Feed(name); err == nil {
		return project.AsUsage(message.Plain(r.t("The name %v is taken.", name)))
	}
	r.here, r.query = modelEditorPath, url.Values{"name": {name}}
	r.form = url.Values{"text": r.form["text"], "settings": {""}, "version": {""}, "settings_version": {""}}
	return previewModel(r)
}
