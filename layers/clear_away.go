package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/dropfolder"
)

// clearAway moves or deletes the files whose content is published. It goes by the register and not
// by this run's batches, so it also finishes for a run that was killed, and follows a release.
func (x *inbox) clearAway(ctx context.Context) error {
	if !x.feed.Source.TakesAway() || x.rehearsal != nil {
		return nil
	}
	published, err := x.publishedContents(ctx)
	if err != nil {
		return err
	}
	// A marker or a control file goes with the last file that needs it.
	needs := map[string]int{}
	for _, found := range x.listed {
		for _, beside := range x.drop.Companions(found) {
			needs[beside.Path]++
		}
	}
	var failures []error
	takeAway := func(file dropfolder.File) bool {
		err := x.drop.TakeAway(ctx, file)
		if err != nil && !errors.Is(err, dropfolder.ErrChanged) {
			failures = append(failures, fmt.Errorf("feed %q: the file is published, and stays where it is: %w", x.feed.Name, err))
		}
		return err == nil
	}
	for _, file := range x.ready {
		if published[file.entry.SHA256] != control.Published || !file.found.Steady(x.at) {
			continue
		}
		if !takeAway(file.found.File) {
			if !x.drop.Connected() {
				break
			}
			continue
		}
		for _, beside := range x.drop.Companions(file.found) {
			if needs[beside.Path]--; needs[beside.Path] == 0 {
				takeAway(beside)
			}
		}
	}
	return errors.Join(failures...)
}

// publishedContents counts only the last load of a whole source, since that has replaced the earlier ones.
func (x *inbox) publishedContents(ctx context.Context) (map[string]control.Status, error) {
	if !x.feed.Load.Whole() {
		return x.registered(ctx)
	}
	loads, err := x.control.SinceLastLoad(ctx, x.feed.Name)
	if err != nil || len(loads) == 0 {
		return nil, err
	}
	last, err := x.control.Batch(ctx, loads[0].ID)
	if err != nil {
		return nil, err
	}
	statuses := map[string]control.Status{}
	for _, file := range last.Files {
		statuses[file.SHA256] = file.Status
	}
	return statuses, nil
}
