package database

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// triggerDialect is what a database's triggers have of their own.
type triggerDialect struct {
	// create and drop make and remove the change table with its triggers.
	create, drop func(t *triggers) []string
	// countSQL counts the triggers that are in force, of which there must be count.
	countSQL func(t *triggers) string
	count    int
	// stampSQL is text that differs each time.
	stampSQL string
	// deleteSQL takes the change table's name and a list of entries.
	deleteSQL string
	// elsewhere, if set, makes and removes the triggers that other tables need.
	elsewhere func(t *triggers, ctx context.Context) (create, drop []string, err error)
	// audit is the follower's, for the changes that fire no trigger.
	audit func(ctx context.Context, t *triggers, found *changes, at *position) error
}

// triggers follows a table through a change table, in which its triggers note the key of each row that is written.
//
// An entry with a note says that any row may have changed. Entry -1 names the installation. A mark lists
// the entries that were read, since a number is drawn before its transaction commits and a lower one can still come.
type triggers struct{ *Source }

func (t *triggers) target() string  { return t.db.qualified(t.table) }
func (t *triggers) entries() string { return t.db.beside(t.table, t.owned) }

// eachKey joins what sql gives for each key column and its column in the change table.
func (t *triggers) eachKey(separator string, sql func(c Column, slot string) string) string {
	var parts []string
	for i, c := range t.keyColumns() {
		parts = append(parts, sql(c, fmt.Sprint("key", i+1)))
	}
	return strings.Join(parts, separator)
}

func (t *triggers) slots() string {
	return t.eachKey(", ", func(_ Column, slot string) string { return slot })
}

// keyOf is the key of OLD or NEW.
func (t *triggers) keyOf(row string) string {
	return t.eachKey(", ", func(c Column, _ string) string { return row + "." + t.db.quote(c.Name) })
}

// keyChanged fills a comparison in with the old and the new value of each key column.
func (t *triggers) keyChanged(comparison string) string {
	return t.eachKey(" OR ", func(c Column, _ string) string {
		return fmt.Sprintf(comparison, "OLD."+t.db.quote(c.Name), "NEW."+t.db.quote(c.Name))
	})
}

var triggerEvents = []string{"insert", "update", "delete"}

// perEvent makes the triggers of a database that needs one for each event. Each is one statement, which body wraps.
func (t *triggers) perEvent(body, ifKeyChanged string) (statements []string) {
	rows := map[string]string{
		"insert": "VALUES (" + t.keyOf("NEW") + ")",
		"update": "SELECT " + t.keyOf("NEW") + " UNION ALL SELECT " + t.keyOf("OLD") + ifKeyChanged,
		"delete": "VALUES (" + t.keyOf("OLD") + ")",
	}
	for _, event := range triggerEvents {
		statements = append(statements, fmt.Sprintf("CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW\n  "+body,
			t.db.beside(t.table, t.owned+"_"+event), strings.ToUpper(event), t.target(), fmt.Sprintf("INSERT INTO %s (%s) %s", t.entries(), t.slots(), rows[event])))
	}
	return statements
}

func (t *triggers) dropPerEvent() (statements []string) {
	for _, event := range triggerEvents {
		statements = append(statements, "DROP TRIGGER IF EXISTS "+t.db.beside(t.table, t.owned+"_"+event))
	}
	return append(statements, "DROP TABLE IF EXISTS "+t.entries())
}

func (t *triggers) namesPerEvent() string {
	return joined(triggerEvents, ", ", func(event string) string { return singleQuoted(t.owned + "_" + event) })
}

func (t *triggers) scripts(ctx context.Context) (install, remove []string, err error) {
	d := t.db.triggers
	if d.elsewhere != nil {
		install, remove, err = d.elsewhere(t, ctx)
	}
	remove = append(remove, d.drop(t)...)
	stamp := fmt.Sprintf("INSERT INTO %s (entry, note) VALUES (-1, %s)", t.entries(), d.stampSQL)
	return slices.Concat(remove, d.create(t), install, []string{stamp}), remove, err
}

func (t *triggers) audit(ctx context.Context, found *changes, at *position) error {
	return t.db.triggers.audit(ctx, t, found, at)
}

func (t *triggers) examine(ctx context.Context) (string, error) {
	count, err := t.db.value(ctx, t.db.triggers.countSQL(t))
	if err != nil {
		return "", err
	}
	var stamp string
	if count == fmt.Sprint(t.db.triggers.count) {
		if stamp, err = t.db.value(ctx, "SELECT note FROM "+t.entries()+" WHERE entry = -1"); err != nil {
			return "", err
		}
	}
	if stamp == "" {
		return "", message.Error("capture.triggers_missing", "table", t.Name, "feed", t.feed.Name)
	}
	return stamp, nil
}

func (t *triggers) start(ctx context.Context) (string, error) {
	if err := t.resume(ctx, ""); err != nil {
		return "", err
	}
	found, err := t.changes(ctx, "")
	if err != nil {
		return "", err
	}
	return found.mark, nil
}

func (t *triggers) resume(ctx context.Context, _ string) error { return t.snapshot(ctx) }

func (t *triggers) changes(ctx context.Context, _ string) (*changes, error) {
	found := &changes{}
	var runs entryRuns
	err := t.db.each(ctx, "SELECT entry, note FROM "+t.entries()+" WHERE entry >= 0 ORDER BY entry", nil, func(cells [][]byte) error {
		entry, err := strconv.ParseInt(string(cells[0]), 10, 64)
		runs = runs.with(entry)
		if cells[1] != nil {
			found.whole = string(cells[1])
		}
		return err
	})
	found.mark = runs.mark()
	found.identity = fmt.Sprintf("%.8x", sha256.Sum256([]byte(found.mark)))
	// The snapshot shows these statements exactly the entries that the mark lists.
	noted := " FROM " + t.entries() + " WHERE entry >= 0"
	if runs != nil {
		found.conditions = []string{fmt.Sprintf("(%s) IN (SELECT %s%s)", joined(t.keyColumns(), ", ", t.ref), t.slots(), noted)}
	}
	found.keys = func(ctx context.Context, visit visitor) error {
		return t.db.each(ctx, "SELECT "+t.eachKey(", ", t.db.selecting)+noted, t.keyColumns(), visit)
	}
	return found, err
}

func (t *triggers) acknowledge(ctx context.Context, mark string) (string, error) {
	runs, err := runsOf(mark)
	if len(runs) == 0 {
		return "", err
	}
	const entriesAtOnce = 5000
	return "", t.db.change(ctx, func(writer *DB) error {
		var list []string
		flush := func() error {
			defer func() { list = list[:0] }()
			return writer.exec(ctx, fmt.Sprintf(t.db.triggers.deleteSQL, t.entries(), strings.Join(list, ",")))
		}
		for entry := range runs.all() {
			if len(list) == entriesAtOnce {
				if err := flush(); err != nil {
					return err
				}
			}
			list = append(list, strconv.FormatInt(entry, 10))
		}
		return flush()
	})
}

func (t *triggers) status(ctx context.Context, _ string) (string, error) {
	waiting, err := t.db.value(ctx, "SELECT count(*) FROM "+t.entries()+" WHERE entry >= 0")
	return message.Text("capture.entries_waiting", "count", waiting, "table", t.owned), err
}
