package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// stepResult sums up the tasks of a step.
type stepResult struct {
	status control.Status
	control.TaskResult
}

// gravity has the statuses of an ended task. A step has the last that any of its tasks has.
var gravity = []control.Status{control.Skipped, control.Succeeded, control.Blocked, control.Failed}

func (e *execution) resultsOf(steps []*project.JobStep) map[*project.JobStep]stepResult {
	results := map[*project.JobStep]stepResult{}
	for _, task := range e.job.Tasks {
		if !slices.Contains(steps, task.Step) {
			continue
		}
		sum, state := results[task.Step], e.states[task]
		if slices.Index(gravity, state.Status) > slices.Index(gravity, sum.status) {
			sum.status = state.Status
		}
		// The dictionaries that a step has brought along are not what it was asked to load.
		if task.Feed == nil || slices.Contains(task.Step.Feeds, task.Feed) {
			sum.Counts = sum.Counts.Plus(state.Result.Counts)
		}
		sum.Rows, sum.Seconds = sum.Rows+state.Result.Rows, sum.Seconds+state.Result.Seconds
		results[task.Step] = sum
	}
	return results
}

// conditionQuery gives each consulted step to the condition as a named tuple.
func conditionQuery(step *project.JobStep, results map[*project.JobStep]stepResult) string {
	const tuple = "Tuple(status String, read Int64, loaded Int64, unchanged Int64, duplicate Int64, filtered Int64, rejected Int64, " +
		"deleted Int64, rows Int64, rejected_share Float64, seconds Float64)"
	columns := []string{"1 AS _one"}
	for _, other := range step.Consults {
		r := results[other]
		c := r.Counts
		columns = append(columns, fmt.Sprintf("CAST((%s, %d, %d, %d, %d, %d, %d, %d, %d, %g, %g), '%s') AS %s", warehouse.Text(string(r.status)),
			c.Read, c.Loaded, c.Unchanged, c.Duplicate, c.Filtered, c.Rejected, c.Deleted, r.Rows,
			float64(c.Rejected)/float64(max(1, c.Read)), r.Seconds, tuple, warehouse.Name(other.Name)))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT %s)", step.If.SQL(), strings.Join(columns, ", "))
}

var errNoVerdict = final{message.Error("job.condition_not_boolean")}

// verdict takes the one value of a query.
type verdict struct {
	export.Table
}

func (v *verdict) Row(values []export.Value) error {
	if len(v.Rows) > 0 || len(values) != 1 {
		return errNoVerdict
	}
	return v.Table.Row(values)
}

// isTrue runs a query that gives one truth value. Null, and no row, are false.
func isTrue(ctx context.Context, run func(context.Context, string, export.Writer) error, query string) (bool, error) {
	var answer verdict
	if err := run(ctx, query, &answer); err != nil || len(answer.Rows) == 0 {
		return false, err
	}
	switch value := answer.Rows[0][0]; {
	case value.Kind == export.KindText || value.Kind == export.KindJSON:
	case value.Text == "1" || value.Text == "true":
		return true, nil
	case value.Text == "0" || value.Text == "false" || value.Kind == export.KindNull:
		return false, nil
	}
	return false, errNoVerdict
}
