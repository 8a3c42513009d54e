// Package days says which business dates a feed has, and which it lacks. Dates are spelled as 2024-03-05.
package days

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// State is how a delivery stands.
type State string

// The states, gravest first.
const (
	Failed  State = "failed"
	Held    State = "held"
	Missing State = "missing"
	Loaded  State = "loaded"
	NotDue  State = "not_due"
)

var states = []State{Failed, Held, Missing, Loaded, NotDue}

// Day is one delivery of a feed, whether it has come or not.
type Day struct {
	Feed     *project.Feed
	Date     string
	Captures project.Captures
	State    State
	// Due is set if the feed is to have it, also before its deadline. Came is set if it has, whatever became of a later file.
	Due, Came bool
	// Counts are those of the files that are in force.
	Counts control.Counts
	// Batches are all that have read one of its files, but for failures that are over.
	Batches []int64
	Note    string
}

// judge tells from a delivery's files, oldest first, what has come of it. The state stays empty if nothing has.
func judge(files []*control.DatedFile, passedOver bool) (d Day) {
	var withdrawn control.Counts
	var published, held, failed bool
	for i, f := range files {
		switch f.Status {
		case control.Published:
			published, d.Came, d.Counts = true, true, d.Counts.Plus(f.Counts)
		case control.Withdrawn:
			d.Came, withdrawn = true, f.Counts
		case control.Held:
			held = true
		case control.Failed:
			// A file that still fails is tried by each run, so its last failure is the delivery's last word.
			if passedOver || slices.ContainsFunc(files[i+1:], func(later *control.DatedFile) bool {
				return later.Status == control.Published || later.Name == f.Name && later.Status != control.Running
			}) {
				continue
			}
			failed = true
		case control.Undone:
			d.Note = message.Text("days.note_undone", "batch", f.Batch)
		case control.Discarded:
			d.Note = message.Text("days.note_discarded", "batch", f.Batch)
		case control.Running:
			d.Note = message.Text("days.note_running", "batch", f.Batch)
		}
		if !slices.Contains(d.Batches, f.Batch) {
			d.Batches = append(d.Batches, f.Batch)
		}
	}
	if !published {
		d.Counts = withdrawn
	}
	switch {
	case failed:
		d.State, d.Note = Failed, ""
	case held:
		d.State, d.Note = Held, ""
	case d.Came:
		d.State, d.Note = Loaded, ""
	case passedOver:
		d.State, d.Came, d.Note = Loaded, true, message.Text("days.note_passed_over")
	}
	if d.Came && d.State != Loaded {
		d.Note = message.Text("days.note_earlier_stands")
	}
	return d
}

// Sum makes one Day, without captures, of the neighbours that have the same feed and date. It has the gravest of their states.
func Sum(all []Day) (sums []Day) {
	for _, d := range all {
		if n := len(sums); n == 0 || sums[n-1].Feed != d.Feed || sums[n-1].Date != d.Date {
			sums = append(sums, Day{Feed: d.Feed, Date: d.Date, State: NotDue})
		}
		sum := &sums[len(sums)-1]
		if slices.Index(states, d.State) < slices.Index(states, sum.State) {
			sum.State = d.State
		}
		sum.Due, sum.Came, sum.Counts = sum.Due || d.Due, sum.Came || d.Came, sum.Counts.Plus(d.Counts)
		sum.Batches = append(sum.Batches, d.Batches...)
	}
	for i := range sums {
		sums[i].Batches = slices.Compact(slices.Sorted(slices.Values(sums[i].Batches)))
	}
	return sums
}
