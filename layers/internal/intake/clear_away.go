package intake

import (
	"context"
	"errors"
	"slices"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// clearAway moves or deletes the files whose content is published. It goes by the register and not
// by this run's batches, so it also finishes for a run that was killed, and follows a release.
func (x *inbox) clearAway(ctx context.Context) error {
	if !x.feed.Source.TakesAway() || x.locked.IsDryRun() {
		return nil
	}
	published, err := x.published(ctx)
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
			failures = append(failures, message.Error("load.file_stays", "feed", x.feed.Name, "cause", err))
		}
		return err == nil
	}
	for _, file := range x.ready {
		if !published(&file.entry) || !file.found.Steady(x.at) {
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

// published tells the files whose rows are in DW. Of a whole source only the last load counts, since that has replaced the earlier ones.
func (x *inbox) published(ctx context.Context) (func(*control.File) bool, error) {
	if x.feed.ByDate() {
		files, err := x.control.DatedFiles(ctx, x.feed, 0)
		deliveries := dated.Of(x.feed, files)
		return func(file *control.File) bool {
			values := file.Details.Delivery.PathValues
			return slices.ContainsFunc(deliveries.Standing(values), func(loaded *control.DatedFile) bool {
				return loaded.PathValues == values && loaded.SHA256 == file.SHA256
			})
		}, err
	} else if !x.feed.Load.Whole() {
		r, err := registerOf(ctx, x.locked, x.ready)
		return func(file *control.File) bool {
			state, _ := r.stateOf(file.Name, file.SHA256, false)
			return state == fileLoaded || state == fileCopy
		}, err
	}
	last, err := lastWholeLoad(ctx, x.locked)
	return func(file *control.File) bool {
		return slices.ContainsFunc(last.Files, func(loaded *control.File) bool { return loaded.SHA256 == file.SHA256 })
	}, err
}
