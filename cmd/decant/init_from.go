package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/project"
)

// fileToProfile is what `init --from` is told.
type fileToProfile struct {
	path, feed string
	known      ingest.Known
}

// initFrom adds a feed to the project, and starts the project if there is none. It needs no store.
func (a *cli) initFrom(ctx context.Context, from fileToProfile) error {
	name := cmp.Or(from.feed, draft.FeedName(from.path))
	if err := project.CheckFeedName(name); err != nil {
		return err
	}
	into, err := a.draftTarget()
	if err != nil {
		return err
	} else if into.has(name) {
		return project.Usage("draft.name_taken", "name", name)
	}
	path, written, err := a.locate(from.path)
	if err != nil {
		return err
	}
	profile, err := ingest.ProfileOf(ctx, path, from.known, into.zone)
	if err != nil {
		return fmt.Errorf("%s: %w", from.path, asFlags{err})
	}
	feed := draft.New(profile)
	feed.Date(draft.PatternFor(strings.TrimSuffix(path, written), written))
	file, err := into.write(name, feed.YAML(written))
	if err != nil {
		return err
	}
	a.print("draft.file_profiled", "path", from.path, "format", profile.Format, "records", profile.Rows, "malformed", profile.Malformed)
	err = a.show(a.profileTable(feed))
	for _, notice := range profile.Notices {
		a.notice(notice)
	}
	if feed.Pattern != "" {
		a.say("draft.dated", "pattern", feed.Pattern)
	}
	a.sayWritten(into)
	a.hint("run "+name, "hint.load_checked", "file", file)
	return err
}

// locate gives the path that opens a file, and the one that a feed calls it by. A relative one
// starts at the project, as for every command, or else here, since the project may not exist yet.
func (a *cli) locate(file string) (path, written string, err error) {
	path = filepath.Join(a.dir, file)
	if filepath.IsAbs(file) {
		path = file
	} else if _, err := os.Stat(path); err != nil {
		path = file
	}
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return "", "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	return path, strings.TrimPrefix(path, dir+"/"), nil
}

// asFlags rewords the reader's advice for someone who has no feed yet.
type asFlags struct{ error }

func (e asFlags) Unwrap() error { return e.error }

func (e asFlags) Error() string {
	return strings.NewReplacer("`encoding` under `source`", "--encoding", "`records` under `source`", "--records").Replace(e.error.Error())
}

func (a *cli) profileTable(feed *draft.Feed) *export.Table {
	table := &export.Table{Columns: export.Columns("column", "from", "type", "nulls", "distinct", "min", "max", "remarks")}
	if a.json {
		table.Columns = append(table.Columns, export.Columns("estimated", "misfits", "sentinels", "mask", "key", "time")...)
	}
	for i := range feed.Columns {
		c := &feed.Columns[i]
		distinct := export.Int(c.Distinct)
		if c.Estimated && !a.json {
			distinct = export.Text(fmt.Sprint("about ", c.Distinct))
		}
		table.Add([]export.Value{
			export.Text(c.Name), export.Text(c.From[0]), export.Text(string(c.Type)), export.Int(c.Empty), distinct,
			export.TextOrNull(c.Least), export.TextOrNull(c.Most), export.Text(strings.Join(feed.Remarks(c), "; ")),
			export.Bool(c.Estimated), export.Int(c.Misfits), export.List(c.Sentinels), export.TextOrNull(string(c.Mask.Kind)),
			export.Bool(c.Name == feed.Key), export.Bool(c.Name == feed.Time),
		}[:len(table.Columns)]...)
	}
	return table
}
