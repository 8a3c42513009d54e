package console

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
)

func showBatches(r *request) error {
	var q service.BatchQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	batches, err := r.user.Batches.List(r.ctx, &q)
	if err := r.tolerate(err); err != nil {
		return err
	}
	return r.show("batches", struct {
		Feeds   []string
		Batches *service.List[service.Batch]
	}{r.feedNames(), batches})
}

// fate is one of the ways that a batch's rows took, as the picture of their flow has it.
type fate struct {
	Name, Tone, Link string
	Rows             int64
	Y                int
	// Ribbon leads to it from ODS, as wide as its share of the rows, and Onward from it to where the rows are kept.
	Ribbon, Onward string
	Breadth        float64
}

type batchView struct {
	*service.BatchDetail
	Offers service.Offers
	// Doomed has the first of the rows that a release would delete.
	Doomed   export.Table
	Fates    []fate
	AwayLink string
	// Links has the address of the rows behind each count that the asker can open.
	Links    map[string]string
	Problems []control.ProblemCount
}

const firstDoomed = 10

// Reloads tells whether a file can be loaded again.
func (v batchView) Reloads(file string) bool { return slices.Contains(v.Offers.Reload, file) }

// Away counts the rows that went to ODS_ERR.
func (v batchView) Away() int64 { return v.Duplicate + v.Filtered + v.Rejected }

func showBatch(r *request) error {
	b, err := r.user.Batches.Get(r.ctx, r.id())
	if err != nil {
		return err
	}
	away := func(class string) string {
		return address("/rejects", "feed", b.Feed, "batch", fmt.Sprint(b.ID), "class", class, "state", "all")
	}
	links := r.fateLinks(b)
	view := batchView{BatchDetail: b, AwayLink: away(""), Links: links, Fates: []fate{
		{Name: "loaded", Tone: good, Rows: b.Loaded, Link: links["loaded"]}, {Name: "unchanged", Tone: quiet, Rows: b.Unchanged, Link: links["unchanged"]},
		{Name: "duplicate", Tone: quiet, Rows: b.Duplicate, Link: away("duplicate")}, {Name: "filtered", Tone: quiet, Rows: b.Filtered, Link: away("filtered")},
		{Name: "rejected", Tone: bad, Rows: b.Rejected, Link: away(feedtable.Rejected)},
	}}
	// The boxes that these numbers lead to are in the template.
	const pitch, middle, widest = 60, 26, 40.0
	start := 146 - widest/2
	for i := range view.Fates {
		f := &view.Fates[i]
		f.Y = i * pitch
		if f.Rows > 0 {
			f.Breadth = max(2, widest*float64(f.Rows)/float64(max(b.Read, f.Rows)))
		}
		f.Ribbon = curve(420, int(start+f.Breadth/2), 570, f.Y+middle)
		start += f.Breadth
		// Loaded rows go on to DW, unchanged ones nowhere, and the rest to ODS_ERR.
		if f.Name == "loaded" {
			f.Onward = curve(750, f.Y+middle, 830, middle)
		} else if f.Name != "unchanged" {
			f.Onward = curve(750, f.Y+middle, 830, 3*pitch+middle)
		}
	}
	view.Problems = problemsOf(b.Files)
	if view.Offers, err = r.user.Batches.Offers(r.ctx, b.ID); err != nil {
		return err
	} else if view.Offers.Release && b.Deleted > 0 && !r.isModel(b.Feed) {
		q := &service.BatchRowQuery{Fate: string(feedtable.Deleted)}
		q.Limit = firstDoomed
		if _, err = r.user.Batches.Rows(r.ctx, b.ID, q, &view.Doomed); err == nil {
			err = r.labelTable(b.Feed, &view.Doomed)
		}
	}
	if err := r.tolerate(err); err != nil {
		return err
	}
	if err := r.notePending(r.user.Approvals.PendingOnBatch(r.ctx, b.Feed, b.ID)); err != nil {
		return err
	}
	return r.show("batch", view)
}

// fateLinks is empty for a batch of which nothing is kept.
func (r *request) fateLinks(b *service.BatchDetail) map[string]string {
	links := map[string]string{}
	kept := slices.Contains([]control.Status{control.Published, control.Held, control.Undone}, control.Status(b.Status))
	for name, rows := range map[feedtable.Fate]int64{
		feedtable.Read: b.Read, feedtable.Loaded: b.Loaded, feedtable.Unchanged: b.Unchanged, feedtable.Repaired: b.Repaired, feedtable.Replaced: b.Updated, feedtable.Deleted: b.Deleted,
	} {
		if kept && rows > 0 && r.may(access.Operator) {
			links[string(name)] = address(r.here+"/rows", "fate", string(name))
		}
	}
	return links
}

// problemsOf sums each problem over the files, but for those that were undone alone, and puts the commonest first.
func problemsOf(files []service.BatchFile) (problems []control.ProblemCount) {
	for _, file := range files {
		if file.Status != string(control.Undone) || !slices.ContainsFunc(files, func(other service.BatchFile) bool { return other.Status != file.Status }) {
			problems = control.AddProblems(problems, file.Problems)
		}
	}
	return problems
}

func undoBatch(r *request) error {
	file := r.typed("input")
	batches, err := r.user.Batches.Undo(r.ctx, r.id(), file)
	if err != nil || batches.Data[0].Status != string(control.Published) {
		return r.made(batches, err)
	}
	return r.done(r.t("%v is undone. The batch's other files stay published, with %v loaded.", file, count(batches.Data[0].Loaded)))
}

func reloadBatch(r *request) error {
	return r.made(r.user.Batches.Reload(r.ctx, r.id(), r.typed("input")))
}

func releaseBatch(r *request) error {
	return r.made(r.user.Batches.Release(r.ctx, r.id(), r.form.Has("replace")))
}

func discardBatch(r *request) error { return r.made(r.user.Batches.Discard(r.ctx, r.id())) }
