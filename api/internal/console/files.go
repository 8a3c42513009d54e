package console

import (
	"cmp"
	"net/http"
	"path"

	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/operate/schemas"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showFiles(r *request) error {
	files, err := r.user.Files.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	} else if r.query.Has("name") {
		to := r.fileOf(r.word("folder"), r.word("name"))
		if err := project.CheckFilePath(to); err != nil {
			r.report(err)
		} else {
			return r.redirect(address("/editor", "path", to, "feed", r.word("feed")))
		}
	}
	byFolder := map[string][]service.File{}
	for _, file := range files.Data {
		byFolder[path.Dir(file.Path)] = append(byFolder[path.Dir(file.Path)], file)
	}
	removed, err := r.user.Files.Removed(r.ctx)
	if err != nil {
		return err
	}
	r.tellUnserved()
	r.preset("folder", cmp.Or(r.word("folder"), "feeds"))
	return r.show("files", struct {
		Folders, Feeds, Removed []string
		Files                   map[string][]service.File
		Schemas                 []schemas.Kind
	}{append([]string{"."}, project.Folders...), r.feedNames(), removed, byFolder, schemas.Kinds})
}

func downloadSchema(r *request) error {
	schema, err := r.user.Files.Schema(r.word("kind"), r.spoken)
	if err == nil {
		r.gin.Data(http.StatusOK, "application/schema+json", schema)
	}
	return err
}

// tellUnserved says so if the files on disk are broken.
func (r *request) tellUnserved() {
	if f := r.user.Health.Unserved(); f != nil {
		r.notices = append(r.notices, notice{Tone: bad, Text: r.say(f.Detail) + "; " + r.say(f.Advice)})
	}
}

// firstText is what a new file starts from: a working draft for the feed that the address names, where there is one.
func (r *request) firstText(folder string) string {
	switch feed := draft.Subject(r.user.Project, r.query.Get("feed")); {
	case feed == nil:
	case folder == "kpis":
		return draft.KPI(feed)
	case folder == project.ReportFolder:
		return draft.Report(r.user.Project, feed)
	}
	return ""
}
