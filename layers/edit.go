package layers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/text/width"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Amendment is a way to edit a dictionary's entry.
type Amendment string

// The amendments.
const (
	// SetEntry adds an entry, or changes the named columns of one.
	SetEntry    Amendment = "set"
	RemoveEntry Amendment = "remove"
	// ResetEntry lets the source speak again: for one entry or, with no cells, for all.
	ResetEntry Amendment = "reset"
)

const editsName = "edits"

// Edit changes the entry whose key is among the cells, as a batch of the dictionary.
// The edit outlasts later loads of the source, until it is reset or undone.
// was has cells as the person saw them, if that is known. The edit is refused if one has become something else.
func (l *Loader) Edit(ctx context.Context, dictionary *project.Feed, how Amendment, cells, was map[string]string) ([]*control.Batch, error) {
	if err := checkEdit(dictionary, how, cells); err != nil {
		return nil, err
	}
	batches, err := l.Run(ctx, dictionary)
	if err != nil || slices.ContainsFunc(batches, troubled) {
		l.notify(dictionary, "not edited: its source must be loaded first")
		return batches, err
	}
	in := &intake{}
	err = l.withMigrated(ctx, dictionary, func(ctx context.Context, c *custody) error {
		edits, err := c.amend(ctx, how, cells, was)
		if err != nil {
			return errors.Join(err, c.sweep(ctx))
		}
		c.editing = &edits
		return in.take(ctx, c)
	})
	if batches = append(batches, in.batches...); err != nil || slices.ContainsFunc(in.batches, troubled) {
		return batches, err
	}
	details, err := l.run(ctx, nil, nil, dictionary)
	return append(batches, details...), err
}

// onePoint is a number whose point is a decimal one in lists of entries, and parts thousands in a source with a decimal comma.
var onePoint = regexp.MustCompile(`^[^.,]*\d\.\d{3}[^\d.,]*$`)

func checkEdit(dictionary *project.Feed, how Amendment, cells map[string]string) error {
	if dictionary.Masked() {
		return project.UsageError(fmt.Sprintf("%s has masked columns, and an edit is stored in clear; change its source instead", dictionary.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		if !dictionary.Declares(name) {
			return project.UsageError(project.Unknown("column", name, columnNames(dictionary)) + "; only those that are read from the source can be edited")
		}
		if declared(dictionary, name).Type.Numeric() && dictionary.Source.Decimal == "," && onePoint.MatchString(width.Fold.String(cells[name])) {
			return project.UsageError(fmt.Sprintf("%s: %s has a decimal comma, so %q may mean two numbers; write a comma, or leave the point out", name, dictionary.Name, cells[name]))
		}
	}
	for _, name := range dictionary.Key {
		if cells[name] == "" && dictionary.Declares(name) && (how != ResetEntry || len(cells) > 0) {
			return project.UsageError(fmt.Sprintf("say which entry, with %s=VALUE", name))
		}
	}
	return nil
}

// editsOf gives the edits in force, from a dictionary's loads since the last published one.
func editsOf(loads []*control.Batch) []control.Edit {
	if len(loads) == 0 || loads[0].Status != control.Published {
		return nil
	}
	return loads[0].Edits
}

// amend gives the dictionary's edits with one more, or one fewer.
func (c *custody) amend(ctx context.Context, how Amendment, cells, was map[string]string) ([]control.Edit, error) {
	before, err := c.Edits(ctx, c.feed)
	if err != nil || len(cells) == 0 {
		return nil, err
	}
	edit := control.Edit{Cells: map[string]string{}, Removed: how == RemoveEntry, Actor: c.options.Actor}
	var stored []string
	if edit.Hash, stored, err = c.findEntry(ctx, cells); err != nil {
		return nil, err
	}
	edits := slices.DeleteFunc(slices.Clone(before), func(old control.Edit) bool { return old.Hash == edit.Hash })
	switch {
	case how == ResetEntry && len(edits) == len(before):
		return nil, project.UsageError(fmt.Sprintf("that entry of %s has no edit; `decant dict edits %[1]s` lists them", c.feed.Name))
	case how == ResetEntry:
		return edits, nil
	case how == RemoveEntry && len(stored) == 0:
		return nil, project.UsageError(fmt.Sprintf("%s has no such entry; `decant dict show %[1]s` lists them", c.feed.Name))
	}
	for i, text := range stored {
		edit.Cells[c.feed.Columns[i].Name] = text
	}
	if err := refuseClash(c.feed, edit.Cells, cells, was); err != nil {
		return nil, err
	}
	maps.Copy(edit.Cells, cells)
	return append(edits, edit), nil
}

// refuseClash refuses to change a cell that is neither what the person saw nor what it is to be.
func refuseClash(dictionary *project.Feed, stored, cells, was map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if _, changed := cells[name]; !changed {
			continue
		} else if len(stored) == 0 {
			return errors.New("somebody has removed the entry meanwhile; nothing was changed")
		}
		typer, err := ingest.SourceTyper(dictionary, declared(dictionary, name))
		if err != nil {
			return err
		}
		now, _ := typer.Canonical(stored[name])
		wanted, _ := typer.Canonical(cells[name])
		saw, err := sought(dictionary, &declared(dictionary, name).Field, []string{was[name]})
		if err != nil {
			return err
		}
		if !slices.Contains(saw, now) && now != wanted {
			return fmt.Errorf("%s: somebody has changed it to %q meanwhile; nothing was changed, so open the entry again", name, stored[name])
		}
	}
	return nil
}

// findEntry reads cells as the source's would be read. It gives their key's hash, and the cells of the entry that has it, if any.
func (c *custody) findEntry(ctx context.Context, cells map[string]string) (hash string, stored []string, err error) {
	p, err := c.newPlan(ctx, c.feed)
	if err != nil {
		return "", nil, err
	}
	table := c.inODS(c.feed, 0, editsName)
	if _, err := p.fill(ctx, table, []ingest.Input{listed(editsName, c.recordOf(1, cells))}, ingest.Options{}); err != nil {
		return "", nil, err
	}
	var problem string
	err = c.warehouse.One(ctx, fmt.Sprintf(`SELECT toString(_key), arrayStringConcat(arrayMap(_p -> concat(_p.1, ': ', _p.3),
		arrayFilter(_p -> _p.1 IN (%s), _problems)), '; ') FROM %s`, joinEach(slices.Collect(maps.Keys(cells)), warehouse.Text), p.over(table, "1")), &hash, &problem)
	if err != nil {
		return "", nil, err
	} else if problem != "" {
		return "", nil, project.UsageError(problem)
	}
	stored, err = c.warehouse.Strings(ctx, fmt.Sprintf("SELECT arrayJoin([%s]) FROM %s WHERE (_attempt, _row) IN (SELECT _attempt, _row FROM (%s AND _key = toUInt128('%s')))",
		cellsOf(c.feed), c.rows, c.liveKeys(c.snapshot()), hash))
	return hash, stored, err
}

func (c *custody) recordOf(line int, cells map[string]string) *ingest.Record {
	texts := make([]string, len(c.feed.Columns))
	for i, column := range c.feed.Columns {
		texts[i] = cells[column.Name]
	}
	return recordOf(int64(line), texts)
}

// editsToApply are those in force, or those that a person is putting in their place.
func (c *custody) editsToApply(ctx context.Context) ([]control.Edit, error) {
	if c.editing != nil {
		return *c.editing, nil
	}
	return c.Edits(ctx, c.feed)
}

// addEdits gives a dictionary's load its edits: the entries as a last input, and the removals as deletes.
func (c *custody) addEdits(ctx context.Context, batch *control.Batch, o *order) (err error) {
	if batch.Edits, err = c.editsToApply(ctx); err != nil || len(batch.Edits) == 0 {
		return err
	}
	records := map[bool][]*ingest.Record{}
	for i, edit := range batch.Edits {
		records[edit.Removed] = append(records[edit.Removed], c.recordOf(i+1, edit.Cells))
	}
	batch.Files = append(batch.Files, &control.File{Name: editsName})
	o.inputs, o.deletes = append(o.inputs, listed(editsName, records[false]...)), new(listed(editsName, records[true]...))
	return nil
}

// overrule sets aside, under the plan's last check, the source's rows that an edit stands in place of.
func (a *attempt) overrule(ctx context.Context) error {
	if len(a.batch.Edits) == 0 {
		return nil
	}
	edits := len(a.batch.Files) - 1
	return a.warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %s (_row, _file, _verdict, _failed) SELECT _row, _file, %d, [%d] FROM %s
		WHERE _key != 0 AND _key IN (SELECT _key FROM %s UNION ALL SELECT _key FROM %s)`, a.verdicts, filtered, len(a.plan.checks),
		a.plan.over(a.ods, fmt.Sprint("_file != ", edits)), a.plan.over(a.ods, fmt.Sprint("_file = ", edits)), a.plan.over(a.kept(partDeletes), "1")))
}

// Edits lists those that are in force for a dictionary.
func (l *Loader) Edits(ctx context.Context, dictionary *project.Feed) ([]control.Edit, error) {
	loads, err := l.control.SinceLastLoad(ctx, dictionary.Name)
	return editsOf(loads), err
}
