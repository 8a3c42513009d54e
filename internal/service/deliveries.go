package service

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Delivery says what an uploaded file is.
type Delivery struct {
	File     string   `query:"file" required:"true" doc:"The file's name, without a folder."`
	Date     string   `query:"date" doc:"Its business date, unless its name shows that."`
	Captures []string `query:"capture,explode" doc:"NAME=VALUE, for each named part of the feed's paths that its name does not show."`
	Revision string   `query:"revision" doc:"The number of a correction, where the feed's paths have {revision}."`
	Replace  bool     `query:"replace" doc:"Agrees to replace a file of the same path."`
}

// Uploadable lists the feeds and dictionaries to which the asker can send a file.
func (a Batches) Uploadable() []*project.Feed {
	return slices.DeleteFunc(a.r.Feeds(), func(feed *project.Feed) bool { return !feed.TakesUploads() || !a.MayChange(feed.Name) })
}

// Upload puts a file among those of a feed or a dictionary, and loads it.
func (a Batches) Upload(ctx context.Context, name string, d Delivery, content io.Reader) (made *List[Batch], err error) {
	feed, err := a.r.wholeFeed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	place, err := a.placeFor(feed, d)
	if err != nil {
		return nil, err
	}
	err = withUpload("upload", content, func(local string) (err error) {
		if dropfolder.Local(local).Size == 0 {
			return invalid("file", "upload.file_empty", "name", d.File)
		}
		if err := a.r.Approvals.divert(ctx, approval.Action{Name: approval.Upload, Feed: name, File: dropfolder.Of(a.r.Project, &feed.Source).Name(place), From: local, Replace: d.Replace}); err != nil {
			return err
		}
		made, err = a.making(ctx, "upload", name, fmt.Sprintf("%s, replace: %t", place, d.Replace), func(ctx context.Context) ([]*control.Batch, error) {
			return a.r.app.Loader.Upload(ctx, feed, place, local, d.Replace)
		})
		return err
	})
	return made, err
}

// placeFor is a path that the feed reads, and no feed that is beyond the asker.
func (a Batches) placeFor(feed *project.Feed, d Delivery) (string, error) {
	if !feed.TakesUploads() {
		return "", invalid("name", "upload.not_local", "feed", feed.Name)
	}
	captures := map[string]string{}
	for _, pair := range d.Captures {
		name, value, _ := strings.Cut(pair, "=")
		captures[name] = value
	}
	places, err := feed.PlacesFor(d.File, d.Date, d.Revision, captures)
	if err != nil {
		return "", err
	}
	p := a.r.Project
	takes := func(feed *project.Feed, place string) bool {
		return dropfolder.Of(p, &feed.Source).Takes(p.Path(place))
	}
	at := slices.IndexFunc(places, func(place string) bool { return takes(feed, place) })
	if at < 0 {
		return "", invalid("file", "upload.name_unfit", "feed", feed.Name, "name", d.File, "patterns", strings.Join(feed.Source.Files, ", "))
	}
	for _, other := range p.Feeds {
		if other == feed || !takes(other, places[at]) {
			continue
		} else if !a.MayChange(other.Name) {
			return "", forbidden("upload.shared_forbidden")
		}
		a.r.remarks.add(feed.Name + ": " + message.Text("upload.shared", "feed", other.Name))
	}
	return p.Path(places[at]), nil
}

// Reload loads a batch's undone or discarded files again, or only the one of this name.
func (a Batches) Reload(ctx context.Context, id int64, file string) (*List[Batch], error) {
	b, feed, err := a.wholeBatch(ctx, id)
	if err == nil && b.Status != control.Discarded {
		err = a.r.Approvals.divert(ctx, approval.Action{Name: approval.Reload, Feed: b.Feed, Batch: id, File: file})
	}
	if err != nil {
		return nil, err
	}
	return a.making(ctx, "load again", fmt.Sprintf("batch %d of %s", id, b.Feed), file, func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Reload(ctx, feed, b, file)
	})
}
