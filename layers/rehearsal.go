package layers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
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
	rows map[string]string
	// prefix begins the names of its tables, and names its lock and its folder.
	prefix string
	// lastAttempt is far above any real one, so that no running load's rows pass for its own.
	lastAttempt uint32
}

// DryRun gives work a Loader whose loads, replays and reprocessing of a feed go as far as the gate. They take no feed's lock,
// and write only scratch tables of their own. Their batches have the status DryRun, and a reason if they would be held.
func (l *Loader) DryRun(ctx context.Context, feed *project.Feed, work func(*Loader) error) (*Rehearsal, error) {
	dry, prefix := l.WithoutLocks(), dryRunPrefix(feed)
	dry.rehearsal = &Rehearsal{
		Rejects: map[*control.Batch][]*Reject{}, Differences: map[*control.Batch][]*control.Difference{},
		rows: map[string]string{}, prefix: prefix, lastAttempt: 1 << 31,
	}
	// The dry runs of one feed take turns, so that each can clear up after a killed one.
	return dry.rehearsal, l.control.Exclusively(ctx, []string{prefix}, func() error {
		if err := l.clearDryRun(ctx, prefix); err != nil {
			return err
		}
		err := work(dry)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		return errors.Join(err, l.clearDryRun(ctx, prefix))
	})
}

// dryRunPrefix begins as no feed's name can.
func dryRunPrefix(feed *project.Feed) string {
	return fmt.Sprintf("_dry_%.4x@", sha256.Sum256([]byte(feed.Name)))
}

func (l *Loader) clearDryRun(ctx context.Context, prefix string) error {
	w := l.warehouse
	names, err := w.Strings(ctx, fmt.Sprintf("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s)", warehouse.Text(w.STG), warehouse.Text(prefix)))
	for i := 0; i < len(names) && err == nil; i++ {
		err = w.Exec(ctx, warehouse.Drop(warehouse.Table{Database: w.STG, Name: names[i]}))
	}
	return errors.Join(err, os.RemoveAll(filepath.Join(l.project.Dir, stores.Folder, prefix)))
}

// workFolder has the files that are fetched or unpacked for a batch.
func (l *Loader) workFolder() string {
	if l.rehearsal != nil {
		return filepath.Join(l.project.Dir, stores.Folder, l.rehearsal.prefix)
	}
	return filepath.Join(l.project.Dir, stores.Folder)
}

// rehearse ends a staged attempt with nothing but examples. Its scratch tables stay for the lookups of later ones.
func (a *attempt) rehearse(ctx context.Context, reasons []string) error {
	r, change := a.rehearsal, a.change()
	a.batch.Status, a.batch.Reason, r.rows[a.feed.Name] = control.DryRun, strings.Join(reasons, "; "), change.Rows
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
	return a.abandon(ctx, "")
}

// entriesOf is a parenthesised query for the rows that a lookup can find.
func (l *Loader) entriesOf(dictionary Contents) string {
	feed := dictionary.tables.feed
	if l.rehearsal != nil && l.rehearsal.rows[feed.Name] != "" {
		return l.rehearsal.rows[feed.Name]
	}
	return cmp.Or(l.borrowed[feed], dictionary.Rows())
}
