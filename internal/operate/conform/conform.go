// Package conform runs a project's checks: a source database against its standard, and stored rows by periods. It never changes a source.
package conform

import (
	"context"
	"errors"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// The statuses of a result.
const (
	passed  = "passed"
	fixed   = "fixed"
	failed  = "failed"
	stopped = "error"
)

// Checker runs the checks of one project.
type Checker struct {
	Project *project.Project
	Control *control.Store
	Loader  *layers.Loader
}

// Options narrow an audit.
type Options struct {
	// Period is empty for all.
	Period string
	// DryRun applies no fix.
	DryRun bool
	// Ask requests a fix that needs approval, and gives the number of the request. Without it, such a fix is left undone.
	Ask func(ctx context.Context, check string, rule *project.AuditRule, period *project.Period) (int64, error)
}

// Validate reports the faults of a check's file and of its SQL.
func (c Checker) Validate(ctx context.Context, name string) (*project.Check, error) {
	check, err := c.Project.Check(name)
	if err != nil {
		return nil, err
	}
	for _, rule := range check.Rules {
		err = errors.Join(err, c.Loader.Rows.CheckRule(ctx, rule))
	}
	return check, err
}

// Run logs each rule's result as it comes. A rule that cannot be run is a result too, and does not stop the others.
func (c Checker) Run(ctx context.Context, name string, options Options) (*Report, error) {
	check, err := c.Validate(ctx, name)
	if err != nil {
		return nil, err
	}
	r := &run{Checker: c, check: check, options: options}
	var names []string
	for _, period := range check.Periods {
		names = append(names, period.Name)
	}
	if options.Period != "" && !slices.Contains(names, options.Period) {
		return nil, project.AsUsage(project.UnknownName("noun.period", options.Period, names))
	} else if check.Connection != "" {
		return &r.Report, r.compare(ctx)
	}
	for _, period := range check.Periods {
		for i := 0; i < len(check.Rules) && err == nil && (options.Period == "" || options.Period == period.Name); i++ {
			err = r.audit(ctx, period, check.Rules[i], period.Changes && !options.DryRun)
		}
	}
	return &r.Report, err
}

type run struct {
	Checker
	Report
	check   *project.Check
	options Options
}

func (r *run) log(ctx context.Context, result control.CheckResult, failure error) error {
	result.Check = r.check.Name
	switch {
	case failure != nil:
		result.Status, result.Detail = stopped, failure.Error()
	case result.Left > 0:
		result.Status = failed
	case result.Found > 0:
		result.Status = fixed
	default:
		result.Status = passed
	}
	r.Results = append(r.Results, &result)
	return r.Control.LogCheck(ctx, &result)
}

func (r *run) audit(ctx context.Context, period *project.Period, rule *project.AuditRule, fix bool) error {
	waits := fix && r.Project.NeedsApproval(project.ApproveCorrection)
	found, err := r.Loader.ApplyRule(ctx, r.check.Name, rule, period, fix && !waits)
	result := control.CheckResult{Period: period.Name, Rule: rule.Name, Found: found.Found, Left: found.Left}
	switch b := found.Fix; {
	case b != nil && b.Status != control.Published:
		result.Batch, result.Detail = b.ID, message.Text("check.fix_not_published", "status", b.Status, "reason", b.Reason)
	case b != nil:
		result.Batch, result.Detail = b.ID, message.Text("check.fix_applied", "changed", b.Counts.Loaded, "rejected", b.Counts.Read-b.Counts.Loaded-b.Counts.Unchanged)
	case found.Found == 0:
	case len(rule.Fix) == 0:
		result.Detail = message.Text("check.no_fix")
	case !period.Changes:
		result.Detail = message.Text("check.period_closed")
	case waits && r.options.Ask == nil:
		result.Detail = message.Text("approval.fix_waits", "check", r.check.Name)
	case waits:
		var request int64
		request, err = r.options.Ask(ctx, r.check.Name, rule, period)
		result.Detail = message.Text("approval.requested", "request", request)
	case fix:
		result.Detail = message.Text("check.fix_applied_before")
	default:
		result.Detail = message.Text("check.dry_run")
	}
	return r.log(ctx, result, err)
}
