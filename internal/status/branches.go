package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/branch"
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
	}
	return findings, err
}
