package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/layers"
)

func (s Survey) ofBranches(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	if len(s.Project.Branches.Names) == 0 && s.Project.HeadOffice == nil {
		return nil, nil
	}
	office := branch.Office{Project: s.Project, Control: s.Stores.Control, Loader: s.Loader}
	troubles, err := office.Control.BranchTroubles(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range troubles {
		if slices.Contains(s.Project.Branches.Names, t.Branch) {
			findings = append(findings, Finding{Kind: "branch", Name: t.Branch, Feed: t.Feed, Topic: t.Feed, State: Failing, At: t.Since, Detail: t.Detail,
				Advice: "mend the cause; decant branch receive"})
		}
	}
	days, err := office.IncompleteDays(ctx)
	if err != nil {
		return nil, err
	}
	for _, day := range days {
		findings = append(findings, Finding{Kind: "day", Name: day.Day, State: Late, At: day.MarkedAt,
			Detail: "it is incomplete, without " + strings.Join(day.Missing, ", "), Advice: "ask there; decant branch list"})
	}
	standings, err := office.Standings(ctx)
	for _, own := range standings {
		if own.Branch == s.Project.Branch && own.Waiting > 0 {
			findings = append(findings, Finding{Kind: "feed", Name: own.Feed, Feed: own.Feed, Topic: "outbox", State: Running,
				Detail: fmt.Sprintf("%d bundle(s) have not reached head office", own.Waiting), Advice: "decant branch ship"})
		}
		if own.Empty != "" {
			findings = append(findings, emptyDay(own))
		}
	}
	return findings, err
}

func emptyDay(s branch.Standing) Finding {
	f := Finding{Kind: "branch", Name: s.Branch, Feed: s.Feed, Topic: s.Feed + " empty", State: Idle, Detail: fmt.Sprintf("%s brought no rows for %s", s.Feed, s.Empty)}
	if s.Empty > s.Through {
		f.State, f.Detail, f.Occasion = Late, f.Detail+", and they are due", s.Empty
		f.Advice = "load them at the branch, or if there are none: decant branch ship --complete " + s.Empty + " --empty"
	}
	return f
}

// ofHashes finds the rows that head office took before its branches had one key.
func (s Survey) ofHashes(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	states, err := s.Stores.Control.Feeds(ctx)
	for _, feed := range s.Project.Feeds {
		for _, name := range s.Loader.ForeignHashes(feed, states[feed.Name].Snapshot) {
			findings = append(findings, Finding{Kind: "branch", Name: name, Feed: feed.Name, Topic: feed.Name + " hashes", State: Failing,
				Detail: "its hashes in " + feed.Name + " have another key than head office's, so they match no other branch's", Advice: layers.Rehash})
		}
	}
	return findings, err
}
