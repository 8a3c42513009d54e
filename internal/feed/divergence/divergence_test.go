package divergence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func days(from, to string) control.Days { return control.Days{From: "2024-" + from, To: "2024-" + to} }

// recordOf reads "BRANCH FROM TO DIGEST…" for the feed till.
func recordOf(runs ...string) Record {
	received := map[string]control.Link{}
	for _, run := range runs {
		words := strings.Fields(run)
		received[words[0]] = control.Link{Computed: append(received[words[0]].Computed, control.DaysComputed{Days: days(words[1], words[2]), Digests: words[3:]})}
	}
	return Record{feeds: map[string]control.FeedState{"till": {Snapshot: control.Snapshot{Received: received}}}}
}

func TestADifferenceHasTheDaysAndTheBranchesConcerned(t *testing.T) {
	till := &project.Feed{Name: "till", Source: project.Source{Branches: []string{"a", "b", "c"}}}
	whole := &project.Feed{Name: "whole", Model: &project.Model{Inputs: []*project.Feed{till}}}
	weekly := &project.Feed{Name: "weekly", Model: &project.Model{Inputs: []*project.Feed{till}, Incremental: map[string]project.Lookback{"till": 6}}}
	late := recordOf("a 01-01 01-09 x", "a 01-10 03-31 y", "b 01-01 01-11 x", "b 01-12 03-31 y", "c 01-01 01-09 x", "c 01-10 03-31 y")
	ownModel := recordOf("a 01-01 03-31 x", "b 02-01 03-31 x")
	ownModel.figures = map[string]map[string]string{"weekly": {"a": "x", "b": "y"}}
	withoutB := OfFeeds(control.AllDays, till)
	withoutB.Only([]string{"a", "c"})
	for name, c := range map[string]struct {
		record Record
		basis  Basis
		want   string
	}{
		"one took a version late":      {late, OfFeeds(control.AllDays, till), "[{till 2024-01-10 2024-01-11 [[a c] [b]]}]"},
		"other days":                   {late, OfFeeds(days("01-12", "12-31"), till), "[]"},
		"other branches":               {late, withoutB, "[]"},
		"a model may read any day":     {late, OfFeeds(days("03-01", "03-01"), whole), "[{till 2024-01-10 2024-01-11 [[a c] [b]]}]"},
		"a model looks back":           {late, OfFeeds(days("01-17", "01-17"), weekly), "[{till 2024-01-11 2024-01-11 [[a c] [b]]}]"},
		"but no further":               {late, OfFeeds(days("01-18", "01-18"), weekly), "[]"},
		"the branches' own models":     {ownModel, OfFeeds(control.AllDays, weekly), "[{weekly 2024-02-01 2024-03-31 [[a] [b]]}]"},
		"no day in common":             {recordOf("a 01-01 01-01 x", "b 01-03 01-03 y"), OfFeeds(control.AllDays, till), "[{till 2024-01-01 2024-01-03 [[a] [b]]}]"},
		"a day in common only later":   {recordOf("a 01-01 01-01 x", "b 01-03 01-03 y", "a 02-01 02-01 x", "b 02-01 02-01 y"), OfFeeds(control.AllDays, till), "[{till 2024-01-01 2024-02-01 [[a] [b]]}]"},
		"a branch that opened later":   {recordOf("a 01-01 01-31 x", "a 02-01 02-28 y", "b 02-01 02-28 y"), OfFeeds(control.AllDays, till), "[]"},
		"a day with rows of both ways": {recordOf("a 01-01 01-01 x y", "b 01-01 01-01 x"), OfFeeds(control.AllDays, till), "[{till 2024-01-01 2024-01-01 [[a] [b]]}]"},
		"a branch of the last release": {recordOf("a 01-01 01-01 x"), OfFeeds(control.AllDays, till), "[]"},
	} {
		if got := fmt.Sprint(c.record.In(c.basis)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
