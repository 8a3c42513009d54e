package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// datedIntake is a run's look at the deliveries of a dated feed.
type datedIntake struct {
	*intake
	loaded *dated.Deliveries
	// known has the ledger's files of each delivery and revision, oldest first.
	known map[project.PathValues][]*control.DatedFile
	held  []*control.Batch
	// skipped counts the files that were loaded before.
	skipped int
}

// takeDated loads the deliveries that are new, in the order of their dates. Of those that stand for one another it tries the highest
// first, and the next only if that is not published, so that DW ends as if each had come alone.
func (in *intake) takeDated(ctx context.Context) error {
	t, x := &datedIntake{intake: in}, in.inbox
	pending := slices.DeleteFunc(x.deliveries(), func(d *delivery) bool { return !t.wanted(d.PathValues) })
	if patterns := strings.Join(in.feed.Source.Files, " or "); len(pending) == 0 && in.request.Only {
		in.remark("day.no_file", "date", in.request.Date, "patterns", patterns)
	} else if len(pending) == 0 && patterns != "" {
		in.remark("load.no_file", "patterns", patterns)
	}
	var taken []*delivery
	defer func() { x.keep(taken) }()
	for {
		err := t.refresh(ctx)
		if err == nil {
			pending, err = t.passOver(ctx, pending)
		}
		if err != nil {
			return err
		} else if len(pending) == 0 {
			break
		}
		var lead []*delivery
		lead, pending = leading(pending, in.feed.Load.Whole())
		taken = append(taken, lead...)
		if err := t.takeAll(ctx, lead); err != nil {
			return err
		}
	}
	if t.skipped > 0 && in.feed.Source.Every == 0 {
		in.remark("load.skipped_files", "files", t.skipped)
	}
	if err := t.reportHeld(ctx); err != nil || len(in.request.Paths) > 0 {
		return err
	}
	x.keep(taken)
	return x.clearAway(ctx)
}

func (t *datedIntake) wanted(values project.PathValues) bool {
	return !t.request.Only || values.Date == t.feed.DateFor(t.request.Date)
}

// refresh reads the ledger anew.
func (t *datedIntake) refresh(ctx context.Context) error {
	files, err := t.control.DatedFiles(ctx, t.feed, 0)
	if err != nil {
		return err
	}
	t.loaded, t.known = dated.Of(t.feed, files), map[project.PathValues][]*control.DatedFile{}
	for _, file := range files {
		t.known[file.PathValues] = append(t.known[file.PathValues], file)
	}
	t.held, err = t.locked.HeldBatches(ctx)
	for i := 0; i < len(t.held) && err == nil; i++ {
		t.held[i], err = t.control.Batch(ctx, t.held[i].ID)
	}
	return err
}

// passOver leaves out the deliveries that a loaded one outranks, and records the files among them that were never loaded.
func (t *datedIntake) passOver(ctx context.Context, deliveries []*delivery) (others []*delivery, err error) {
	passed, err := t.control.PassedOver(ctx, t.feed.Name)
	recorded := map[control.PassedOver]bool{}
	for _, file := range passed {
		recorded[file] = true
	}
	for _, d := range deliveries {
		later := t.loaded.Outranks(d.PathValues)
		if later == nil {
			others = append(others, d)
			continue
		}
		for _, file := range d.ready {
			entry := control.PassedOver{PathValues: d.PathValues, Name: file.entry.Name}
			isNew := !recorded[entry] && !slices.ContainsFunc(t.known[d.PathValues], func(old *control.DatedFile) bool {
				return old.Name == entry.Name && (old.Status == control.Published || old.Status == control.Withdrawn)
			})
			if isNew || t.asked {
				t.remark("day.passed_over", "file", entry.Name, "other", later.Name, "batch", later.Batch)
			}
			if isNew && err == nil && !t.locked.IsDryRun() {
				err = t.locked.Lock.PassOver(ctx, entry)
			}
		}
	}
	return others, err
}

// takeAll loads what is new in some deliveries. Those of one date share a batch, unless they are snapshots or corrections.
func (t *datedIntake) takeAll(ctx context.Context, deliveries []*delivery) error {
	t.inbox.keep(deliveries)
	if err := t.inbox.identify(ctx); err != nil {
		return err
	}
	var ofDate []*candidate
	for _, d := range t.inbox.deliveries() {
		if len(ofDate) > 0 && ofDate[0].values().Date != d.Date {
			if err := t.takeEach(ctx, ofDate); err != nil {
				return err
			}
			ofDate = nil
		}
		for _, file := range d.waiting {
			t.remark("load.file_waits", "file", file.entry.Name, "reason", file.found.Waits)
		}
		together := dated.LoadsWhole(t.feed) || d.Revision != ""
		if together && len(d.waiting) > 0 {
			continue
		}
		files, err := t.sift(ctx, d, together)
		if err == nil && len(files) > 0 && (together || t.feed.Resent == project.ResentReplace && slices.ContainsFunc(files, func(file *candidate) bool { return file.replaces != nil })) {
			_, err = t.load(ctx, files, "")
		} else {
			ofDate = append(ofDate, files...)
		}
		if err != nil {
			return err
		}
	}
	return t.takeEach(ctx, ofDate)
}

// sift gives the files of a delivery that are to be loaded. Of a snapshot or a history, that is all or none.
func (t *datedIntake) sift(ctx context.Context, d *delivery, together bool) (fresh []*candidate, err error) {
	var files []*candidate
	for _, file := range d.ready {
		if at := slices.IndexFunc(files, func(other *candidate) bool { return other.entry.SHA256 == file.entry.SHA256 }); at >= 0 && file.entry.Size > 0 {
			t.remark("load.skipped_twin", "file", file.entry.Name, "other", files[at].entry.Name)
		} else {
			files = append(files, file)
		}
	}
	if count := len(files); !dated.LoadsWhole(t.feed) {
		files = slices.DeleteFunc(files, func(file *candidate) bool {
			return t.decided(file) != nil && t.decided(file).Status == control.Published
		})
		t.skipped += count - len(files)
	}
	if err := t.retryHeld(ctx, d, files, together); err != nil {
		return nil, err
	}
	for _, file := range files {
		switch old := t.decided(file); {
		case old == nil:
			fresh = append(fresh, file)
		case old.Status == control.Published:
			t.skipped++
		case old.Status != control.Held:
			t.remark("load.skipped_content", "file", file.entry.Name, "status", old.Status, "batch", old.Batch)
		}
	}
	if len(fresh) == 0 {
		return nil, nil
	}
	if !dated.LoadsWhole(t.feed) {
		for _, file := range fresh {
			for _, old := range t.loaded.SentAs(file.entry.Name, d.PathValues) {
				if t.feed.Resent != project.ResentAppend {
					file.replaces = append(file.replaces, &control.File{Batch: old.Batch, Attempt: old.Attempt, Number: old.File, Name: old.Name})
				}
			}
		}
		return fresh, nil
	}
	for _, old := range t.loaded.Standing(d.PathValues) {
		gone := !slices.ContainsFunc(files, func(file *candidate) bool { return file.entry.SHA256 == old.SHA256 })
		if gone && old.Revision == d.Revision && t.feed.Resent == project.ResentHold {
			fresh[0].hold = message.Text("day.delivery_resent", "delivery", d.Text(), "file", old.Name, "batch", old.Batch)
		}
	}
	return files, nil
}

// decided gives the ledger's entry by which a file is left alone, or nil if it is to be loaded.
func (t *datedIntake) decided(file *candidate) *control.DatedFile {
	var current, same, loaded *control.DatedFile
	for _, old := range t.known[file.values()] {
		if old.Status == control.Published && old.Name == file.entry.Name {
			current = old
		}
		switch {
		case old.SHA256 != file.entry.SHA256 || old.Name != file.entry.Name && file.entry.Size == 0:
		case old.Status == control.Published:
			loaded = old
		case old.Status == control.Held, !t.asked && (old.Status == control.Undone || old.Status == control.Discarded):
			same = old
		case old.Status == control.Superseded:
			same = nil // it was loaded again after it was set aside
		}
	}
	// Where a name is reused, its old content comes as news again, unless rows are only added.
	if loaded != nil && (current == nil || current.SHA256 == loaded.SHA256 || t.feed.Load == project.Append && t.feed.Resent == project.ResentAppend) {
		return loaded
	}
	return same
}

// retryHeld supersedes the delivery's held batches whose files have changed, or might now fare better.
func (t *datedIntake) retryHeld(ctx context.Context, d *delivery, files []*candidate, together bool) error {
	for _, batch := range t.held {
		if batch.Kind != control.KindLoad || batch.Status != control.Held || batch.Files[0].Details.Delivery.PathValues != d.PathValues {
			continue
		}
		var same, changed int
		for _, old := range batch.Files {
			if slices.ContainsFunc(files, func(file *candidate) bool { return file.entry.SHA256 == old.SHA256 }) {
				same++
			} else if slices.ContainsFunc(files, func(file *candidate) bool { return file.entry.Name == old.Name }) && (together || t.feed.Resent != project.ResentAppend) {
				changed++
			}
		}
		restated, err := t.controlTotalsDiffer(ctx, batch, files)
		if err != nil {
			return err
		}
		if changed == 0 && (same == 0 || !restated && !t.worthRetrying(batch) && (!together || same == len(batch.Files) && same == len(files))) {
			continue
		}
		for _, old := range t.known[d.PathValues] {
			if old.Batch == batch.ID {
				old.Status = control.Superseded
			}
		}
		if err := t.supersede(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// reportHeld gives the batches that are held from before, and ends those that can no longer be released.
func (t *datedIntake) reportHeld(ctx context.Context) error {
	for _, batch := range t.held {
		values := batch.Files[0].Details.Delivery.PathValues
		reported := slices.ContainsFunc(t.batches, func(b *control.Batch) bool { return b.ID == batch.ID })
		switch {
		case batch.Kind == control.KindLoad && values.Date != "" && t.loaded.Outranks(values) != nil:
			if err := t.supersede(ctx, batch); err != nil {
				return err
			}
		case !reported && len(t.request.Paths) == 0 && t.wanted(values):
			t.batches = append(t.batches, batch)
		}
	}
	return nil
}
