package alerts

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

// fresh is how old something may be and still be news. What is older is history, as in a first load.
const fresh = 7 * 24 * time.Hour

// event is a change to what a destination knows of a group.
type event struct {
	kind kind
	// past is the value that is past the threshold, and back the one that is within it again.
	past, back kpi.Judgement
	// told is what the destination knows afterwards.
	told control.AlertNotice
}

type kind uint8

const (
	// lasts needs no message.
	lasts kind = iota
	began
	ended
	// passed began and ended between two looks.
	passed
	// withdrawn rested on rows that are gone, or have changed.
	withdrawn
)

// episode goes from the period that raises an alert to the next one within the thresholds. A period without a value does not end it.
type episode struct {
	first, last kpi.Judgement
	end         *kpi.Judgement
}

func episodesOf(judgements []kpi.Judgement) (all []*episode) {
	var open *episode
	for _, j := range judgements {
		switch {
		case j.Raised && open == nil:
			open = &episode{first: j, last: j}
			all = append(all, open)
		case j.Raised:
			open.last = j
		case j.Side == kpi.Within && open != nil:
			open.end, open = &j, nil
		}
	}
	return all
}

// news compares how an alert stands with what a destination was told.
func news(w *kpi.Watched, told []control.AlertNotice, now time.Time) (all []event) {
	unseen := map[string]control.AlertNotice{}
	for _, n := range told {
		unseen[n.Key] = n
	}
	for _, s := range w.Series {
		key := fmt.Sprintf("%.16x", sha256.Sum256([]byte(s.Key)))
		known := unseen[key]
		known.Key, known.Group = key, texts(s.Group)
		all = append(all, newsOfGroup(w, s.Judgements, known, now)...)
		delete(unseen, key)
	}
	for _, n := range told {
		if _, gone := unseen[n.Key]; gone {
			all = append(all, newsOfGroup(w, nil, n, now)...)
		}
	}
	return all
}

func newsOfGroup(w *kpi.Watched, judgements []kpi.Judgement, told control.AlertNotice, now time.Time) (events []event) {
	tell := func(e event, firing bool, period time.Time) {
		told.Firing, told.Period = firing, period
		e.told = told
		events = append(events, e)
	}
	episodes := episodesOf(judgements)
	if told.Firing {
		since := func(side kpi.Side) int {
			return slices.IndexFunc(judgements, func(j kpi.Judgement) bool { return j.Side == side && !j.Start.Before(told.Period) })
		}
		switch end, last, unsettled := since(kpi.Within), len(episodes)-1, since(kpi.Unsettled); {
		case end >= 0:
			tell(event{kind: ended, back: judgements[end]}, false, judgements[end].Start)
		case last >= 0 && episodes[last].end == nil:
			if period := episodes[last].last.Start; !period.Equal(told.Period) {
				tell(event{kind: lasts}, true, period)
			}
			return events
		case told.Period.Before(w.From) || unsettled >= 0 && judgements[unsettled].Start.Equal(told.Period):
			return nil
		default:
			tell(event{kind: withdrawn}, false, told.Period)
		}
	}
	for _, e := range episodes {
		switch {
		case !e.last.End.After(w.Previous) && w.Horizon.Sub(e.last.End) > fresh:
		case e.end == nil:
			tell(event{kind: began, past: e.last}, true, e.last.Start)
		case e.first.Start.After(told.Period) && now.Sub(e.last.End) <= fresh:
			tell(event{kind: passed, past: e.last, back: *e.end}, false, e.end.Start)
		}
	}
	return events
}
