package intake

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// A run's files are taken in batches of at most this size, so that a long history resumes where it stopped.
const (
	batchFiles = 5000
	batchBytes = 256 << 20
)

// sift keeps the files that have something new for the feed.
func (in *intake) sift(ctx context.Context, files []*candidate) ([]*candidate, error) {
	files, err := in.divide(ctx, files)
	if err != nil {
		return nil, err
	}
	if err := in.reviewHeld(ctx, files); err != nil {
		return nil, err
	}
	r, err := registerOf(ctx, in.locked, files)
	if err != nil {
		return nil, err
	}
	var fresh []*candidate
	loaded, taken := 0, map[string]*control.File{}
	for _, file := range files {
		name, content := file.entry.Name, file.entry.SHA256
		state, seen := r.stateOf(name, content, in.asked)
		if in.feed.Load != project.Append {
			file.hold = in.outdated(files)
		}
		twin := taken[file.content()]
		switch {
		case twin != nil && file.entry.Size > 0 && state != fileLoaded && state != fileHeld && !r.overtaken(name, content, twin.Place()):
			in.remark("load.skipped_twin", "file", name, "other", twin.Name)
			err = in.skipCopy(ctx, r, file)
		case state == fileNew, state == fileCopyOfWithdrawn:
			if state == fileCopyOfWithdrawn {
				file.hold = message.Text("gate.copy_of_replaced", "batch", seen.Batch, "file", seen.Name)
			}
			if in.feed.Load == project.Append && in.feed.Resent != project.ResentAppend && !file.continues {
				file.replaces = Replaceable(in.feed, r.byName[name])
			}
			// A content that comes again is judged against DW with all that came between.
			file.alone = r.ordered() && (twin != nil || seen != nil && seen.Name != name)
			r.last = control.Place{Attempt: math.MaxUint32, File: uint32(len(fresh))}
			fresh, taken[file.content()] = append(fresh, file), &control.File{Name: name, Attempt: r.last.Attempt, Number: r.last.File}
		case state == fileChangedToCopy:
			file.hold = message.Text("gate.content_swapped", "file", seen.Name, "batch", seen.Batch)
			fresh = append(fresh, file)
		case state == fileSetAside:
			in.remark("load.skipped_content", "file", name, "status", seen.Status, "batch", seen.Batch)
		case state == fileCopy:
			in.remark("load.skipped_loaded", "file", name, "batch", seen.Batch, "other", seen.Name)
			err = in.skipCopy(ctx, r, file)
		case state == fileLoaded && in.asked:
			in.remark("load.skipped_loaded", "file", name, "batch", seen.Batch, "other", seen.Name)
		case state == fileLoaded:
			loaded++
		}
		if err != nil {
			return nil, err
		}
	}
	// That goes without saying where the folder is polled.
	if loaded > 0 && in.feed.Source.Every == 0 {
		in.remark("load.skipped_files", "files", loaded)
	}
	return fresh, nil
}

// skipCopy notes a copy, so that it does not pass for a new delivery once other files have been loaded.
func (in *intake) skipCopy(ctx context.Context, r *register, file *candidate) error {
	if !r.ordered() || in.locked.IsDryRun() || r.skipped[file.entry.Name] == file.entry.SHA256 {
		return nil
	}
	return in.locked.Lock.SkipFile(ctx, file.entry.Name, file.entry.SHA256)
}

// reviewHeld reports the held batches again, apart from those whose file is about to get another try.
func (in *intake) reviewHeld(ctx context.Context, files []*candidate) error {
	held, err := in.locked.HeldBatches(ctx)
	if err != nil {
		return err
	}
	for _, listed := range held {
		batch, err := in.control.Batch(ctx, listed.ID)
		if err != nil {
			return err
		}
		restated, err := in.controlTotalsDiffer(ctx, batch, files)
		if err != nil {
			return err
		}
		retried := batch.Kind == control.KindLoad && !slices.ContainsFunc(batch.Files, func(old *control.File) bool {
			return !slices.ContainsFunc(files, func(file *candidate) bool {
				if file.entry.SHA256 == old.SHA256 { // a spool's segments have none
					return restated || in.worthRetrying(batch)
				}
				return file.entry.Name == old.Name && !file.continues && in.feed.Resent != project.ResentAppend
			})
		})
		if retried {
			err = in.supersede(ctx, batch)
		} else if !in.asked {
			in.batches = append(in.batches, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// worthRetrying tells whether the same content might now fare better than when it was held.
func (in *intake) worthRetrying(held *control.Batch) bool {
	return in.asked || held.FeedVersion != in.feed.Version() || !maps.Equal(held.Dictionaries, in.plan.Dictionaries)
}

func (in *intake) supersede(ctx context.Context, held *control.Batch) error {
	held.Status, held.Fingerprint = control.Discarded, ""
	if in.locked.IsDryRun() {
		return nil
	}
	if err := in.locked.Lock.Discard(ctx, held.ID, control.Superseded, message.Text("batch.superseded")); err != nil {
		return err
	} else if in.locked.Lock.State.OpenAttempt != 0 {
		return nil // the attempt sweeps when it ends
	}
	return in.locked.Sweep(ctx)
}

// takeEach loads files in their order, as many together as a batch takes.
func (in *intake) takeEach(ctx context.Context, files []*candidate) error {
	heldAlone := func(file *candidate) bool {
		return file.alone || file.hold != "" || len(file.replaces) > 0 && in.feed.Resent == project.ResentHold
	}
	for len(files) > 0 {
		count, size := 1, files[0].entry.Size
		for ; count < min(len(files), batchFiles) && !heldAlone(files[0]) && !heldAlone(files[count]); count++ {
			if size += files[count].entry.Size; size > batchBytes {
				break
			}
		}
		if err := in.takeTogether(ctx, files[:count]); err != nil {
			return err
		}
		// A stream's later messages must not overtake those that will be tried again.
		if last := len(in.batches) - 1; files[0].input.Messages != nil && last >= 0 && in.batches[last].Status == control.Failed {
			break
		}
		files = files[count:]
	}
	return nil
}

// takeTogether loads files as one batch if it can. Otherwise each bad one goes alone, still in its turn.
func (in *intake) takeTogether(ctx context.Context, files []*candidate) error {
	if len(files) == 0 {
		return nil
	}
	bad, err := in.load(ctx, files, "")
	if err != nil || bad == nil {
		return err
	}
	start := uint32(0)
	for _, at := range bad {
		for _, part := range [][]*candidate{files[start:at], files[at : at+1]} {
			if err := in.takeTogether(ctx, part); err != nil {
				return err
			}
		}
		start = at + 1
	}
	return in.takeTogether(ctx, files[start:])
}
