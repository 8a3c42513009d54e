package layers

import (
	"context"
	"os"

	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

// Leftover is what the stores have of a feed or a dictionary whose file is gone.
type Leftover struct {
	Name    string `json:"name"`
	Rows    int64  `json:"rows" doc:"Published rows in DW."`
	Rejects int64  `json:"rejects"`
	Batches int64  `json:"batches"`
	// Spooled counts the files of messages that were received and never loaded.
	Spooled int64 `json:"spooled_files" doc:"Of messages that wait on disk."`
	// Archived rows are in the archive alone, where a drop leaves them.
	Archived int64 `json:"archived_rows" doc:"These stay in the archive."`
}

// String says what a drop removes, and what it leaves.
func (o Leftover) String() string {
	return message.Text("leftover.contents", "rows", o.Rows, "rejects", o.Rejects, "batches", o.Batches, "spooled", o.Spooled, "archived", o.Archived)
}

// Leftover counts what Drop would remove. It refuses a name that the project still has, or that the stores never had.
func (l *Loader) Leftover(ctx context.Context, name string) (o Leftover, err error) {
	if feed, err := l.project.Feed(name); err == nil {
		return o, project.Usage("leftover.file_present", "name", name, "file", feed.At("").File)
	}
	r := l.Feeds.Reader
	states, err := r.Ledger.Feeds(ctx)
	if err != nil {
		return o, err
	}
	state, found := states[name]
	if !found {
		return o, project.Usage("leftover.unknown", "name", name)
	}
	feed := &project.Feed{Name: name, Zone: l.project.Zone}
	o.Name, o.Spooled = name, int64(len(spooled(l.project, feed)))
	for _, month := range state.Snapshot.Away() {
		o.Archived += state.Snapshot.Archived[month].Rows
	}
	if o.Batches, err = l.Feeds.Control.CountBatches(ctx, name); err != nil || state.Schema == nil {
		return o, err
	}
	existing, err := r.Catalogue(ctx, feed)
	t := feedtable.Of(r.Warehouse.Databases, feedtable.StoredFeed(feed, *state.Schema)).Under(state.Schema)
	if _, made := existing[t.Rows]; made && err == nil {
		o.Rows, err = r.Warehouse.Count(ctx, t.RowsAt(state.Snapshot))
	}
	if err == nil {
		o.Rejects, err = r.Warehouse.Count(ctx, "("+t.StandingRejects(state.Snapshot)+")")
	}
	return o, err
}

func spooled(p *project.Project, feed *project.Feed) []os.DirEntry {
	entries, _ := os.ReadDir(stream.Folder(p, feed)) // most feeds have no such folder
	return entries
}

// Drop removes a Leftover, so that its name can be used afresh. It can be repeated. The archive's files and the audit trail stay.
func (l *Loader) Drop(ctx context.Context, name string) (Leftover, error) {
	o, err := l.Leftover(ctx, name)
	if err != nil {
		return o, err
	}
	// The spool goes first: once the name is in use again, it has the new feed's messages.
	if err := os.RemoveAll(stream.Folder(l.project, &project.Feed{Name: name})); err != nil {
		return o, err
	}
	return o, l.Feeds.Drop(ctx, name)
}
