package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/store/control"
)

var countNames = []string{"read", "loaded", "unchanged", "duplicate", "filtered", "rejected", "deleted", "repaired"}

func countValues(c control.Counts) []export.Value {
	var values []export.Value
	for _, n := range []int64{c.Read, c.Loaded, c.Unchanged, c.Duplicate, c.Filtered, c.Rejected, c.Deleted, c.Repaired} {
		values = append(values, export.Int(n))
	}
	return values
}

func (a *cli) batchTable(batches ...*control.Batch) *export.Table {
	names := slices.Concat([]string{"id", "feed", "status"}, countNames)
	if a.json {
		names = append(names, "reason", "kind", "started_at")
	}
	table := &export.Table{Columns: export.Columns(names...)}
	for _, b := range batches {
		row := slices.Concat([]export.Value{export.Int(b.ID), export.Text(b.Feed), export.Text(string(b.Status))}, countValues(b.Counts),
			[]export.Value{export.TextOrNull(b.Reason), export.Text(string(b.Kind)), export.Time(b.StartedAt, a.project.Zone)})
		table.Add(row[:len(names)]...)
	}
	return table
}

// report shows the batches of a load, and fails the command if one is not published.
func (a *cli) report(batches []*control.Batch, err error) error {
	if len(batches) == 0 {
		if err == nil {
			a.print("batch.nothing_new")
		}
		return err
	}
	err = errors.Join(err, a.show(a.batchTable(batches...)))
	var explain *control.Batch
	for _, b := range batches {
		a.sayNotices(b)
		if b.Status != control.Published {
			a.say("batch.outcome", "batch", b.ID, "feed", b.Feed, "status", b.Status, "reason", b.Reason)
			err = errors.Join(err, errReported)
		}
		if b.Status == control.Held {
			a.hint(fmt.Sprintf("batches show %d", b.ID), "hint.mend")
		} else if b.Counts.Loaded+b.Counts.Unchanged < b.Counts.Read {
			explain = b
		}
	}
	if explain != nil {
		a.hint(fmt.Sprintf("batches show %d", explain.ID), "hint.why_rejected")
	}
	return err
}

// sayNotices says each notice once, however many files it is true of.
func (a *cli) sayNotices(b *control.Batch) {
	var said []string
	for _, file := range b.Files {
		for _, notice := range file.Details.Notices {
			if !slices.Contains(said, notice) {
				said = append(said, notice)
				a.notice(fmt.Sprintf("%s: %s: %s", b.Feed, file.Name, notice))
			}
		}
	}
}
