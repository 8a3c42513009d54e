package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/width"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/internal/replay"
	"github.com/decant-etl/decant/layers/transform"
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

// Edit changes the entry whose key is among the cells, as a batch of the dictionary.
// The edit outlasts later loads of the source, until it is reset or undone.
// was has cells as the person saw them, if that is known. The edit is refused if one has become something else.
func (l *Loader) Edit(ctx context.Context, dictionary *project.Feed, how Amendment, cells, was map[string]string) ([]*control.Batch, error) {
	if err := checkEdit(dictionary, how, cells); err != nil {
		return nil, err
	}
	batches, err := l.Run(ctx, dictionary)
	if err != nil || slices.ContainsFunc(batches, troubled) {
		return batches, cmp.Or(err, message.Error("dictionary.not_loaded_yet"))
	}
	var own []*control.Batch
	err = l.Feeds.WithMigrated(ctx, dictionary, func(ctx context.Context, c *feedtx.Locked) error {
		edits, err := l.amend(ctx, c, how, cells, was)
		if err != nil {
			return errors.Join(err, c.Sweep(ctx))
		}
		own, err = l.load(ctx, c, intake.Request{Editing: &edits, NoNewOrphans: how != ResetEntry}, false)
		return err
	})
	batches = append(batches, own...)
	if err != nil || slices.ContainsFunc(own, troubled) {
		return batches, err
	}
	details, err := l.run(ctx, nil, nil, dictionary)
	return append(batches, details...), err
}

func checkEdit(dictionary *project.Feed, how Amendment, cells map[string]string) error {
	if dictionary.Masked() {
		return project.Usage("dictionary.edit_masked", "dictionary", dictionary.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		if !dictionary.Declares(name) {
			return project.Usage("dictionary.column_not_editable", "cause", project.UnknownName("noun.column", name, feedtable.ColumnNames(dictionary)))
		}
		if feedtable.Declared(dictionary, name).Type.Numeric() && dictionary.Source.Decimal == "," && replay.OnePoint.MatchString(width.Fold.String(cells[name])) {
			return project.Usage("dictionary.edit_point_ambiguous", "column", name, "dictionary", dictionary.Name, "value", cells[name])
		}
	}
	for _, name := range dictionary.Key {
		if cells[name] == "" && dictionary.Declares(name) && (how != ResetEntry || len(cells) > 0) {
			return project.Usage("dictionary.edit_key_missing", "column", name)
		}
	}
	return nil
}

// amend gives the dictionary's edits with one more, or one fewer.
func (l *Loader) amend(ctx context.Context, c *feedtx.Locked, how Amendment, cells, was map[string]string) ([]control.Edit, error) {
	before, err := c.Reader.Edits(ctx, c.Feed)
	if err != nil {
		return nil, err
	} else if len(cells) == 0 {
		return nil, l.permitEdit(ctx, c.Feed, how, nil, nil, before)
	}
	edit := control.Edit{Cells: map[string]string{}, Removed: how == RemoveEntry, Actor: c.Options.Actor}
	var stored []string
	if edit.Hash, stored, err = l.findEntry(ctx, c, cells); err != nil {
		return nil, err
	}
	edits := slices.DeleteFunc(slices.Clone(before), func(old control.Edit) bool { return old.Hash == edit.Hash })
	switch {
	case how == ResetEntry && len(edits) == len(before):
		return nil, project.Usage("dictionary.no_edit", "dictionary", c.Feed.Name)
	case how == ResetEntry:
		return edits, l.permitEdit(ctx, c.Feed, how, nil, nil, slices.DeleteFunc(slices.Clone(before), func(old control.Edit) bool { return old.Hash != edit.Hash }))
	case how == RemoveEntry && len(stored) == 0:
		return nil, project.Usage("dictionary.no_entry", "dictionary", c.Feed.Name)
	}
	for i, text := range stored {
		edit.Cells[c.Feed.Columns[i].Name] = text
	}
	if err := refuseClash(c.Feed, edit.Cells, cells, was); err != nil {
		return nil, err
	} else if err := l.permitEdit(ctx, c.Feed, how, maps.Clone(edit.Cells), cells, nil); err != nil {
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
			return message.Error("dictionary.entry_removed")
		}
		typer, err := ingest.SourceTyper(dictionary, feedtable.Declared(dictionary, name))
		if err != nil {
			return err
		}
		now, _ := typer.Canonical(stored[name])
		wanted, _ := typer.Canonical(cells[name])
		saw, err := transform.Sought(dictionary, &feedtable.Declared(dictionary, name).Field, []string{was[name]})
		if err != nil {
			return err
		}
		if !slices.Contains(saw, now) && now != wanted {
			return message.Error("dictionary.entry_changed", "column", name, "value", stored[name])
		}
	}
	return nil
}

// findEntry reads cells as the source's would be read. It gives their key's hash, and the cells of the entry that has it, if any.
func (l *Loader) findEntry(ctx context.Context, c *feedtx.Locked, cells map[string]string) (hash string, stored []string, err error) {
	p, err := l.intake.Pipeline.Planner.Plan(ctx, c.Feed, control.KindLoad)
	if err != nil {
		return "", nil, err
	}
	table := c.Scratch(c.Warehouse.ODS, 0, pipeline.EditsName)
	if _, err := pipeline.Fill(ctx, c, p, table, []ingest.Input{ingest.Listed(pipeline.EditsName, pipeline.EditRecord(c.Feed, 1, cells))}, ingest.Options{}); err != nil {
		return "", nil, err
	}
	var problem string
	err = c.Warehouse.One(ctx, fmt.Sprintf(`SELECT toString(_key), arrayStringConcat(arrayMap(_p -> concat(_p.1, ': ', _p.3),
		arrayFilter(_p -> _p.1 IN (%s), _problems)), '; ') FROM %s`, warehouse.List(slices.Collect(maps.Keys(cells)), warehouse.Text), p.Over(table, "1")), &hash, &problem)
	if err != nil {
		return "", nil, err
	} else if problem != "" {
		return "", nil, project.Usage("dictionary.edit_invalid", "problems", problem)
	}
	stored, err = c.Warehouse.Strings(ctx, fmt.Sprintf("SELECT arrayJoin([%s]) FROM %s WHERE (_attempt, _row) IN (SELECT _attempt, _row FROM (%s AND toUInt64(_key) = toUInt64(toUInt128('%[4]s')) AND _key = toUInt128('%[4]s')))",
		transform.CellsOf(c.Feed), c.Tables.Rows, c.Tables.LiveKeys(c.Snapshot()), hash))
	return hash, stored, err
}
