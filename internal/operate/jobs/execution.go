package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

const (
	// longestBackoff caps the pause between tries, which doubles.
	longestBackoff = time.Hour
	// unknownDuration is assumed of a task that has not succeeded yet.
	unknownDuration = time.Second
)

// work is what an execution needs done.
type work interface {
	// perform makes one try. It adds what it has done to the result, also when it fails.
	perform(ctx context.Context, task *project.Task, result *control.TaskResult) (detail string, err error)
	// holds judges a step's condition.
	holds(ctx context.Context, step *project.JobStep, results map[*project.JobStep]stepResult) (bool, error)
	// record fails when the run may no longer go on.
	record(ctx context.Context, task *control.JobTask) error
	log(ctx context.Context, task, message string)
}

// final marks a failure that another try would only repeat.
type final struct{ error }

var errSkipped = message.Error("job.condition_false")

// execution takes the pending tasks of one run through the job's graph. Only its own goroutine touches the states.
type execution struct {
	job    *project.Job
	states map[*project.Task]*control.JobTask
	work   work
	clock  clockwork.Clock
	// outdated, unless it is nil, tells whether a pull has changed the definitions. The execution then stops, and sets stale.
	outdated func() bool
	stale    bool

	// retryAt has the tasks that are pausing between tries.
	retryAt map[*project.Task]time.Time
	failed  map[*project.Task]int
	ends    chan try
	// working counts the tries that take a place, and trying all of them.
	working, trying int
}

type try struct {
	task   *project.Task
	result control.TaskResult
	detail string
	err    error
}

// execute returns when no task can go on. Tasks that the context has cut short are pending again.
func (e *execution) execute(ctx context.Context, durations map[string]time.Duration) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	e.retryAt, e.failed, e.ends = map[*project.Task]time.Time{}, map[*project.Task]int{}, make(chan try, len(e.job.Tasks))
	order := byRemainingPath(e.job.Tasks, durations)
	var lost error
	for {
		if ctx.Err() == nil {
			lost = e.startWhatCan(ctx, order)
		}
		if lost != nil {
			abort()
		}
		var wake <-chan time.Time
		var stopped <-chan struct{}
		if next, found := e.nextRetry(); found && ctx.Err() == nil {
			wake, stopped = e.clock.After(e.clock.Until(next)), ctx.Done()
		} else if e.trying == 0 {
			return lost
		}
		select {
		case ended := <-e.ends:
			kind := ended.task.Step.Kind
			e.stale = e.stale || (kind == project.PullStep || kind == project.InnerJobStep) && e.outdated != nil && e.outdated()
			if lost = cmp.Or(lost, e.conclude(ctx, ended)); lost != nil || e.stale {
				abort()
			}
		case <-wake:
		case <-stopped:
		}
	}
}

// byRemainingPath puts first the task from whose start the job has longest to go.
func byRemainingPath(tasks []*project.Task, durations map[string]time.Duration) []*project.Task {
	remaining := map[*project.Task]time.Duration{}
	for _, task := range slices.Backward(tasks) {
		remaining[task] += cmp.Or(durations[task.Name], unknownDuration)
		for _, edge := range task.After {
			remaining[edge.Task] = max(remaining[edge.Task], remaining[task])
		}
	}
	return slices.SortedStableFunc(slices.Values(tasks), func(a, b *project.Task) int { return cmp.Compare(remaining[b], remaining[a]) })
}

// nextRetry is the end of the first pause that still lasts.
func (e *execution) nextRetry() (next time.Time, found bool) {
	for _, at := range e.retryAt {
		if !found || at.Before(next) {
			next, found = at, true
		}
	}
	return next, found
}

// startWhatCan goes through the tasks in an order that has each after those that it waits for.
func (e *execution) startWhatCan(ctx context.Context, order []*project.Task) error {
	for _, task := range order {
		state := e.states[task]
		if e.retryAt[task].After(e.clock.Now()) || state.Status != control.Pending {
			continue
		}
		delete(e.retryAt, task)
		status, why := e.verdict(task)
		if status == control.Pending || status == control.Running && !task.Step.Kind.Waits() && e.working >= e.job.Parallel {
			continue
		}
		state.Status, state.Detail = status, why
		if status == control.Running {
			state.Tries, state.StartedAt, state.EndedAt = state.Tries+1, cmp.Or(state.StartedAt, new(e.clock.Now())), nil
		}
		if err := e.work.record(ctx, state); err != nil {
			return err
		} else if status != control.Running {
			e.work.log(ctx, task.Name, fmt.Sprintf("%s: %s", status, why))
			continue
		}
		e.count(task, 1)
		go func(t try, results map[*project.JobStep]stepResult) {
			t.detail, t.err = e.try(ctx, task, &t.result, results)
			e.ends <- t
		}(try{task: task, result: state.Result}, e.resultsOf(task.Step.Consults))
	}
	return nil
}

func (e *execution) count(task *project.Task, change int) {
	e.trying += change
	if !task.Step.Kind.Waits() {
		e.working += change
	}
}

// verdict is Running for a task that may start, Pending while it must wait, or else how it ends.
func (e *execution) verdict(task *project.Task) (status control.Status, why string) {
	status = control.Running
	var wantsFailure, hasFailure bool
	for _, edge := range task.After {
		other := e.states[edge.Task].Status
		failed := other == control.Failed || other == control.Blocked
		switch {
		case other == control.Pending || other == control.Running:
			return control.Pending, ""
		case edge.On == project.OnFailure:
			wantsFailure, hasFailure = true, hasFailure || failed
		case edge.On != project.OnEnd && failed:
			status, why = control.Blocked, message.Text("job.dependency_failed", "step", edge.Task.Name)
		case edge.On == project.OnSuccess && other == control.Skipped && status == control.Running:
			status, why = control.Skipped, message.Text("job.dependency_skipped", "step", edge.Task.Name)
		}
	}
	if wantsFailure && !hasFailure {
		return control.Skipped, message.Text("job.nothing_failed")
	}
	return status, why
}

func (e *execution) try(ctx context.Context, task *project.Task, result *control.TaskResult, results map[*project.JobStep]stepResult) (detail string, err error) {
	began, step := e.clock.Now(), task.Step
	defer func() { result.Seconds = e.clock.Since(began).Seconds() }()
	if step.Timeout != 0 {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		late := message.Error("job.timeout", "timeout", time.Duration(step.Timeout))
		timer := e.clock.AfterFunc(time.Duration(step.Timeout), func() { cancel(late) })
		defer func() {
			timer.Stop()
			if err != nil && errors.Is(context.Cause(ctx), late) && !errors.Is(err, late) {
				err = late
			}
			cancel(nil)
		}()
	}
	if !step.If.Empty() {
		if holds, err := e.work.holds(ctx, step, results); err != nil || !holds {
			return "", cmp.Or(err, errSkipped)
		}
	}
	e.work.log(ctx, task.Name, "started")
	return e.work.perform(ctx, task, result)
}

func (e *execution) conclude(ctx context.Context, t try) error {
	e.count(t.task, -1)
	state, step := e.states[t.task], t.task.Step
	state.Result, state.Detail = t.result, t.detail
	if t.err != nil {
		state.Detail = t.err.Error()
	}
	_, hopeless := errors.AsType[final](t.err)
	switch {
	case t.err == nil:
		state.Status = control.Succeeded
	case errors.Is(t.err, errSkipped):
		state.Status = control.Skipped
	case ctx.Err() != nil:
		state.Status, state.Detail = control.Pending, message.Text("job.stopped")
	case hopeless || e.failed[t.task] >= int(step.Retries):
		state.Status = control.Failed
	default:
		first := time.Duration(step.Backoff)
		pause := min(first<<min(e.failed[t.task], 12), max(first, longestBackoff))
		state.Status, state.Detail = control.Pending, message.Text("job.retrying", "pause", pause, "detail", state.Detail)
		e.retryAt[t.task] = e.clock.Now().Add(pause)
		e.failed[t.task]++
	}
	if state.Status == control.Pending {
		e.work.log(ctx, t.task.Name, state.Detail)
	} else {
		state.EndedAt = new(e.clock.Now())
		e.work.log(ctx, t.task.Name, fmt.Sprintf("%s: %s", state.Status, state.Detail))
	}
	return e.work.record(ctx, state)
}
