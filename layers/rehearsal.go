package layers

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// rehearsalSamples bounds each list of examples that a dry run gives.
const rehearsalSamples = 20

// Rehearsal has examples of what the batches of a dry run would have done.
type Rehearsal struct {
	// Rejects are the first of each batch.
	Rejects map[*control.Batch][]*Reject
	// Differences are the first rows that each batch would add, change or remove.
	Differences map[*control.Batch][]*control.Difference

	// rows has a query for each feed as it would be, so that a changed dictionary counts.
	rows map[*project.Feed]string
}

// DryRun gives work a Loader whose loads, replays and reprocessing go as far as the gate, and store nothing.
// Their batches have the status DryRun, and a reason if they would be held.
func (l *Loader) DryRun(ctx context.Context, work func(*Loader) error) (*Rehearsal, error) {
	dry := *l
	dry.rehearsal = &Rehearsal{map[*control.Batch][]*Reject{}, map[*control.Batch][]*control.Difference{}, map[*project.Feed]string{}}
	err := work(&dry)
	for feed := range dry.rehearsal.rows {
		// Whoever takes custody drops the scratch tables.
		err = errors.Join(err, l.withFeed(ctx, feed, func(context.Context, *custody) error { return nil }))
	}
	return dry.rehearsal, err
}

// rehearse ends a staged attempt with nothing but examples. Its scratch tables stay for the lookups of later ones.
func (a *attempt) rehearse(ctx context.Context, reasons []string) error {
	r, change := a.rehearsal, a.change()
	a.batch.Status, a.batch.Reason, r.rows[a.feed] = control.DryRun, strings.Join(reasons, "; "), change.Rows
	if staged, ok := a.staged[a.rejects]; ok {
		err := a.visitRejects(ctx, a.feed, rejectQuery{from: unclosed(fmt.Sprintf("SELECT * FROM %s", staged)), order: fmt.Sprint(bySource, " LIMIT ", rehearsalSamples)}, func(reject *Reject) error {
			r.Rejects[a.batch] = append(r.Rejects[a.batch], reject)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if a.batch.Kind.Rewrites() {
		for difference, err := range a.differences(ctx, change) {
			if err != nil {
				return err
			}
			if r.Differences[a.batch] = append(r.Differences[a.batch], difference); len(r.Differences[a.batch]) == rehearsalSamples {
				break
			}
		}
	}
	return a.lock.Abandon(ctx, "")
}

// entriesOf is a parenthesised query for the rows that a lookup can find.
func (l *Loader) entriesOf(dictionary *project.Feed, at control.Snapshot) string {
	if l.rehearsal != nil && l.rehearsal.rows[dictionary] != "" {
		return l.rehearsal.rows[dictionary]
	} else if l.borrowed[dictionary] != "" {
		return l.borrowed[dictionary]
	}
	return Rows(l.warehouse.Databases, dictionary, at)
}
