package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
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

// writeFeeds writes nothing unless every table is found. A name that is taken is an error for a table
// that is named, and passes over one that a pattern finds, so that a second run adds the new tables.
func (a *cli) writeFeeds(ctx context.Context, db *database.DB, names []string) error {
	written := &export.Table{Columns: export.Columns("table", "feed", "file")}
	drafts, seen := map[string]string{}, map[database.Table]bool{}
	for _, name := range names {
		tables, byPattern, err := tablesFor(ctx, db, name)
		if err != nil {
			return err
		}
		for _, t := range tables {
			if seen[t] {
				continue
			}
			seen[t] = true
			feed := project.FeedNameFor(t.String())
			file := filepath.Join("feeds", feed+".yaml")
			if _, err := a.project.Feed(feed); err == nil && byPattern {
				a.notice(message.Text("draft.table_passed_over", "table", t, "name", feed))
				continue
			} else if err == nil || drafts[file] != "" {
				return project.Usage("draft.table_name_taken", "table", t, "name", feed)
			}
			if drafts[file], err = db.Draft(ctx, t); err != nil {
				return fmt.Errorf("table %q: %w", t, err)
			}
			written.Add(export.Text(t.String()), export.Text(feed), export.Text(file))
		}
	}
	for file, draft := range drafts {
		if err := writeNew(a.project.Path(file), []byte(draft)); err != nil {
			return err
		}
	}
	defer a.hint("run", "hint.load_feeds")
	return a.show(written)
}

func tablesFor(ctx context.Context, db *database.DB, name string) (tables []database.Table, byPattern bool, err error) {
	if strings.ContainsAny(name, "*?") {
		tables, err = db.Matching(ctx, name)
		return tables, true, err
	}
	t, err := db.Find(ctx, name)
	return []database.Table{t}, false, err
}
