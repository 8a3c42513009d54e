package intake

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// delivery is the files of one date, one set of captures and one revision.
type delivery struct {
	project.PathValues
	ready, waiting []*candidate
}

// deliveries groups the inbox's files, by date, captures and revision.
func (x *inbox) deliveries() []*delivery {
	all := map[project.PathValues]*delivery{}
	of := func(file *candidate) *delivery {
		all[file.values()] = cmp.Or(all[file.values()], &delivery{PathValues: file.values()})
		return all[file.values()]
	}
	for _, file := range x.ready {
		of(file).ready = append(of(file).ready, file)
	}
	for _, file := range x.waiting {
		of(file).waiting = append(of(file).waiting, file)
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *delivery) int {
		return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.Captures, b.Captures), project.CompareRevisions(a.Revision, b.Revision))
	})
}

// leading parts the deliveries that no other outranks from the rest: the highest revision of each, or with latest only the last of each set of captures.
func leading(deliveries []*delivery, latest bool) (lead, rest []*delivery) {
	last := map[project.PathValues]*delivery{}
	place := func(d *delivery) project.PathValues {
		if latest {
			return project.PathValues{Captures: d.Captures}
		}
		return d.Delivery()
	}
	for _, d := range deliveries {
		last[place(d)] = d
	}
	for _, d := range deliveries {
		if last[place(d)] == d {
			lead = append(lead, d)
		} else {
			rest = append(rest, d)
		}
	}
	return lead, rest
}

// keep narrows the inbox down to some deliveries.
func (x *inbox) keep(deliveries []*delivery) {
	x.ready, x.waiting = nil, nil
	for _, d := range deliveries {
		x.ready, x.waiting = append(x.ready, d.ready...), append(x.waiting, d.waiting...)
	}
}

// keepLeading leaves the files that make up the source as it is now.
func (x *inbox) keepLeading() []*delivery {
	lead, _ := leading(x.deliveries(), x.feed.Snapshots())
	x.keep(lead)
	return lead
}

// keepCurrent is for a dated dictionary, which is read whole from its latest files. It tells whether none of them is older than what was loaded.
func (in *intake) keepCurrent(ctx context.Context) (bool, error) {
	files, err := in.control.DatedFiles(ctx, in.feed, in.locked.Lock.State.Schema.Since)
	loaded := dated.Of(in.feed, files)
	for _, d := range in.inbox.keepLeading() {
		if later := loaded.Outranks(d.PathValues); later != nil && in.request.Editing != nil {
			return false, message.Error("dictionary.source_not_published", "dictionary", in.feed.Name)
		} else if later != nil {
			in.remark("day.passed_over", "file", slices.Concat(d.ready, d.waiting)[0].entry.Name, "other", later.Name, "batch", later.Batch)
			return false, err
		}
	}
	return err == nil, err
}

// reportUnfit gives an error for each file whose path has an impossible date, and only remarks on one that the pattern does not read.
func (in *intake) reportUnfit() (err error) {
	for _, file := range in.inbox.unfit {
		if cause, known := errors.AsType[*message.Message](file.found.Unfit); known && cause.Code != "day.captures_missing" {
			err = errors.Join(err, message.Error("day.file_unfit", "file", file.entry.Name, "cause", cause))
		} else {
			in.remark("day.file_unmatched", "file", file.entry.Name, "pattern", in.feed.Source.Files[0])
		}
	}
	return err
}
