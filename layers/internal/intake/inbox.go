package intake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// candidate is an input that may be loaded, with its entry for the register.
type candidate struct {
	input ingest.Input
	entry control.File
	// replaces are the published files of the same name.
	replaces []*control.File
	// hold is a reason to hold the file if it replaces none.
	hold string
	// alone keeps it out of any batch with other files.
	alone bool

	// found and origin are set for a file. One on a server has no input.Path until it is fetched.
	found  dropfolder.Delivery
	origin *dropfolder.Drop
	// hashed is set once this run has read the content, and continues if that starts with, or has rotated away, what the feed has taken.
	hashed, continues bool
}

// inbox is one look at a feed's files.
type inbox struct {
	locked  *feedtx.Locked
	feed    *project.Feed
	control *control.Store
	drop    *dropfolder.Drop
	at      time.Time
	// listed is all that the source names, and is nil if that was not asked.
	listed []dropfolder.Delivery
	// ready can be taken, and waiting may be half written.
	// The path of an unfit one matches the wildcards, and does not say what the placeholders ask for.
	ready, waiting, unfit []*candidate
}

func (in *intake) openInbox() *inbox {
	return &inbox{locked: in.locked, feed: in.feed, control: in.control, drop: dropfolder.Of(in.locked.Reader.Project, &in.feed.Source), at: time.Now()}
}

// list finds the files that a person has named, who vouches for them, or else all that the source has now.
func (x *inbox) list(ctx context.Context, named []string, date string) (err error) {
	if len(named) == 0 || slices.ContainsFunc(named, func(name string) bool { return OnServer(x.feed, name) }) {
		if x.listed, err = x.drop.List(ctx, x.at); err != nil {
			return fmt.Errorf("feed %q: %w", x.feed.Name, err)
		}
	}
	for _, name := range named {
		at := slices.IndexFunc(x.listed, func(found dropfolder.Delivery) bool { return x.drop.Name(found.Path) == name })
		switch {
		case !OnServer(x.feed, name):
			here := dropfolder.Here(x.locked.Reader.Project, &x.feed.Source)
			x.ready = append(x.ready, newCandidate(here, here.Named(name, date)))
		case at < 0:
			return message.Error("load.no_such_file", "file", name, "feed", x.feed.Name)
		default:
			x.ready = append(x.ready, newCandidate(x.drop, x.listed[at]))
		}
	}
	if len(named) > 0 {
		return x.refuseUndated(date)
	}
	for _, found := range x.listed {
		file := newCandidate(x.drop, found)
		if x.feed.Dated() && found.Values.Date == "" || found.Unfit != nil {
			x.unfit = append(x.unfit, file)
		} else if found.Waits == "" {
			x.ready = append(x.ready, file)
		} else {
			x.waiting = append(x.waiting, file)
		}
	}
	return nil
}

// refuseUndated demands of each file that a person has named a path, or a date, that places it.
func (x *inbox) refuseUndated(date string) error {
	for _, file := range x.ready {
		switch values := file.values(); {
		case date != "" && !x.feed.Dated():
			return project.Usage("day.feed_undated", "feed", x.feed.Name)
		case file.found.Unfit != nil:
			return project.Usage("day.file_unfit", "file", file.entry.Name, "cause", file.found.Unfit)
		case x.feed.Dated() && values.Date == "":
			return project.Usage("day.file_undated", "file", file.entry.Name)
		case date != "" && values.Date != date:
			return project.Usage("day.date_disagrees", "file", file.entry.Name, "path", values.Date, "date", date)
		}
	}
	return nil
}

func (f *candidate) values() project.PathValues { return f.entry.Details.Delivery.PathValues }

// content tells a file from its copies. Equal bytes under other values are no copy.
func (f *candidate) content() string { return f.entry.SHA256 + f.values().Text() }

func newCandidate(origin *dropfolder.Drop, found dropfolder.Delivery) *candidate {
	name := origin.Name(found.Path)
	file := &candidate{input: ingest.Input{Name: name}, entry: control.File{Name: name}, found: found, origin: origin}
	file.entry.Details.Delivery.PathValues = found.Values
	if !origin.Remote() {
		file.input.Path, file.entry.Stamp = found.Path, found.Stamp
	}
	return file
}
