// Package status takes the morning's look: what ran, what is late, held or failing, and what to do.
package status

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers"
)

// Survey looks at one project.
type Survey struct {
	Project *project.Project
	Stores  *stores.Stores
	Loader  *layers.Loader
}

// Findings gives the gravest first. Whole is false if a store could not be asked, which is a finding too.
func (s Survey) Findings(ctx context.Context, now time.Time) (findings []Finding, whole bool) {
	findings, whole = s.ofStores(ctx), true
	for _, look := range []func(context.Context, time.Time) ([]Finding, error){s.ofJobs, s.ofFeeds, s.ofModels, s.ofDays, s.ofStreamAlerts, s.ofBranches, s.ofHashes, s.ofStandard, s.ofApprovals, s.ofArchive, s.ofBackups, s.ofReports, s.ofServer, s.ofRejects, s.ofStaleRows} {
		found, err := look(ctx, now)
		findings = append(findings, found...)
		if err == nil {
			continue
		}
		whole = false
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == "store" && f.State == Failing }) {
			findings = append(findings, Unreachable(err))
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	return findings, whole
}

// Unreachable is the finding that the stores do not answer.
func Unreachable(err error) Finding {
	return Finding{Kind: "store", Name: "connection", State: Failing, Detail: err.Error(), Advice: "decant doctor"}
}

func (s Survey) ofStores(ctx context.Context) (findings []Finding) {
	for _, check := range s.Stores.Check(ctx) {
		f := Finding{Kind: "store", Name: check.Check, State: OK, Detail: check.Detail, Used: check.Used, Size: check.Size}
		if check.Err != nil {
			f.State, f.Detail, f.Advice = Failing, check.Err.Error(), "decant doctor"
		}
		if check.Err != nil && check.Room {
			f.State, f.Advice = Warning, message.Text("status.advice_free_disk")
		}
		findings = append(findings, f)
	}
	return findings
}

// dayOf keeps what fails every minute to one notice a day.
func (s Survey) dayOf(t time.Time) string { return t.In(s.Project.Zone).Format(time.DateOnly) }

func (s Survey) ofServer(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	troubles, err := s.Stores.Control.Troubles(ctx)
	for _, t := range troubles {
		findings = append(findings, Finding{Kind: "server", Name: message.Text("status.task_failing", "task", t.What), State: Failing, At: t.Since, Detail: t.Error, Advice: message.Text("status.advice_retried")})
	}
	return findings, err
}
