package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func (a *cli) discover(ctx context.Context, args []string) error {
	db, err := database.Open(ctx, a.project, args[0])
	if err != nil {
		return err
	}
	defer db.Close()
	if len(args) > 1 {
		return a.writeFeeds(ctx, db, args[1:])
	}
	tables, err := db.Tables(ctx)
	if err != nil {
		return err
	}
	list := &export.Table{Columns: export.Columns("table", "kind")}
	for _, t := range tables {
		list.Add(export.Text(t.String()), export.Text(map[bool]string{false: "table", true: "view"}[t.View]))
	}
	defer a.hint("connections discover "+args[0]+" TABLE...", "hint.write_feeds")
	return a.show(list)
}

// writeFeeds writes nothing unless every table is found and no name is taken.
func (a *cli) writeFeeds(ctx context.Context, db *database.DB, names []string) error {
	written := &export.Table{Columns: export.Columns("table", "feed", "file")}
	drafts := map[string]string{}
	for _, name := range names {
		t, err := db.Find(ctx, name)
		if err != nil {
			return err
		}
		feed := project.FeedNameFor(t.String())
		file := filepath.Join("feeds", feed+".yaml")
		if _, err := a.project.Feed(feed); err == nil || drafts[file] != "" {
			return project.Usage("draft.table_name_taken", "table", name, "name", feed)
		}
		if drafts[file], err = db.Draft(ctx, t); err != nil {
			return fmt.Errorf("table %q: %w", name, err)
		}
		written.Add(export.Text(t.String()), export.Text(feed), export.Text(file))
	}
	for file, draft := range drafts {
		if err := writeNew(a.project.Path(file), []byte(draft)); err != nil {
			return err
		}
	}
	defer a.hint("run", "hint.load_feeds")
	return a.show(written)
}
