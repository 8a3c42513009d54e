package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/ddl"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/project"
)

func (f fileToProfile) isScript() bool {
	return slices.Contains([]string{"sql", "ddl", "hql"}, cmp.Or(f.known.Format, strings.ToLower(strings.TrimPrefix(filepath.Ext(f.path), "."))))
}

// initFromScript adds a feed for each table that a file of SQL creates, unless its name is taken.
func (a *cli) initFromScript(from fileToProfile) error {
	into, err := a.draftTarget()
	if err != nil {
		return err
	}
	path, _, err := a.locate(from.path)
	if err != nil {
		return err
	}
	script, err := ddl.ReadFile(path, from.known.Encoding)
	if err != nil {
		return fmt.Errorf("%s: %w", from.path, err)
	}
	names := draft.FeedNames(script.Tables)
	if from.feed != "" {
		if len(names) > 1 {
			return project.Usage("ddl.feed_for_several", "count", len(names))
		} else if err := project.CheckFeedName(from.feed); err != nil {
			return err
		}
		names[0] = from.feed
	}
	for _, name := range script.Unlisted {
		a.say("ddl.unlisted", "table", name)
	}
	written := &export.Table{Columns: export.Columns("table", "feed", "file", "columns")}
	for i, table := range script.Tables {
		if into.has(names[i]) {
			a.say("draft.table_passed_over", "table", table, "name", names[i])
			continue
		}
		file, err := into.write(names[i], draft.TableYAML(table, names[i], from.known))
		if err != nil {
			return err
		}
		written.Add(export.Text(table.String()), export.Text(names[i]), export.Text(file), export.Int(int64(len(table.Columns))))
	}
	if len(written.Rows) == 0 {
		return project.Usage("ddl.nothing_new")
	}
	err = a.show(written)
	a.sayWritten(into)
	a.hint("run", "hint.load_feeds")
	return err
}
