package console

import (
	"io"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showUpload(r *request) error {
	if err := r.user.Need(access.Operator); err != nil {
		return err
	}
	view := struct {
		Feeds []*project.Feed
		Feed  *project.Feed
	}{Feeds: r.user.Batches.Uploadable()}
	if at := slices.IndexFunc(view.Feeds, func(feed *project.Feed) bool { return feed.Name == r.query.Get("feed") }); at >= 0 {
		view.Feed = view.Feeds[at]
	}
	return r.show("upload", view)
}

// uploadFile reads one control "capture.NAME" for each named part of the feed's paths.
func uploadFile(r *request) error {
	d := service.Delivery{Date: r.word("date"), Revision: r.word("revision"), Replace: r.form.Has("replace")}
	for control := range r.form {
		if name, found := strings.CutPrefix(control, "capture."); found {
			d.Captures = append(d.Captures, name+"="+r.word(control))
		}
	}
	return r.upload(func(name string, content io.Reader) error {
		d.File = name
		return r.made(r.user.Batches.Upload(r.ctx, r.query.Get("feed"), d, content))
	})
}

// uploadLink is empty for a feed to which the user can send no file.
func (r *request) uploadLink(name string) string {
	if feed, err := r.user.Project.Feed(name); err != nil || !feed.TakesUploads() || !r.user.Batches.MayChange(name) {
		return ""
	}
	return address("/upload", "feed", name)
}
