package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/store/control"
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
				Advice: message.Text("status.advice_receive")})
		}
	}
	records, err := office.Control.BackupRecords(ctx)
	if err != nil {
		return nil, err
	} else if pause, paused := records[control.ShippingPause]; paused && s.Project.HeadOffice != nil {
		findings = append(findings, Finding{Kind: "branch", Name: s.Project.Branch, Topic: "restored", State: Failing, At: pause.At,
			Detail: message.Text("branch.restored"), Advice: message.Text("branch.restored_advice")})
	}
	days, err := office.IncompleteDays(ctx)
	if err != nil {
		return nil, err
	}
	for _, day := range days {
		findings = append(findings, Finding{Kind: "day", Name: day.Day, State: Late, At: day.MarkedAt,
			Detail: message.Text("status.day_incomplete", "branches", strings.Join(day.Missing, ", ")), Advice: message.Text("status.advice_ask_branch")})
	}
	standings, err := office.Standings(ctx)
	for _, own := range standings {
		if own.Branch == s.Project.Branch && own.Waiting > 0 {
			findings = append(findings, Finding{Kind: "feed", Name: own.Feed, Feed: own.Feed, Topic: "outbox", State: Running,
				Detail: message.Text("status.bundles_waiting", "count", own.Waiting), Advice: "decant branch ship"})
		}
		if own.Empty != "" {
			findings = append(findings, emptyDay(own))
		}
	}
	return findings, err
}

func emptyDay(s branch.Standing) Finding {
	f := Finding{Kind: "branch", Name: s.Branch, Feed: s.Feed, Topic: s.Feed + " empty", State: Idle, Detail: message.Text("status.branch_empty", "feed", s.Feed, "day", s.Empty)}
	if s.Empty > s.Through {
		f.State, f.Detail, f.Occasion = Late, message.Text("status.rows_due", "detail", f.Detail), s.Empty
		f.Advice = message.Text("status.advice_ship_empty", "day", s.Empty)
	}
	return f
}

// ofHashes finds the rows that head office took before its branches had one key.
func (s Survey) ofHashes(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	states, err := s.Stores.Control.Feeds(ctx)
	for _, feed := range s.Project.Feeds {
		for _, name := range s.Loader.Feeds.Reader.Secrets.ForeignHashes(feed, states[feed.Name].Snapshot) {
			findings = append(findings, Finding{Kind: "branch", Name: name, Feed: feed.Name, Topic: feed.Name + " hashes", State: Failing,
				Detail: message.Text("status.other_hash_key", "feed", feed.Name), Advice: feedtable.Rehash.Error()})
		}
	}
	return findings, err
}
