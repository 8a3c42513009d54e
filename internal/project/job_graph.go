package project

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project/usersql"
)

// Task is what a job schedules: a step, or one feed's share of a step that loads or reconciles several.
type Task struct {
	// Name is the step's, with ":FEED" if the step has several tasks.
	Name  string
	Step  *JobStep
	Feed  *Feed
	After []Edge
}

// AfterNames lists the tasks that it waits for, once each.
func (t *Task) AfterNames() []string {
	names := []string{}
	for _, edge := range t.After {
		if !slices.Contains(names, edge.Task.Name) {
			names = append(names, edge.Task.Name)
		}
	}
	return names
}

// Edge makes a task wait until another has ended.
type Edge struct {
	Task *Task
	On   Outcome
}

// Outcome is how the other task must have ended for the waiting one to run.
type Outcome string

// The outcomes.
const (
	OnSuccess Outcome = "success"
	// OnFailure is met when any of a task's edges of this kind is.
	OnFailure Outcome = "failure"
	OnEnd     Outcome = "end"
	// OnNoFailure is also met by a task that was skipped.
	OnNoFailure Outcome = "no failure"
)

// layOut makes the job's tasks, with the order that is written and then that which the definitions imply.
func (j *Job) layOut(p *Project) {
	byStep := map[*JobStep][]*Task{}
	for _, step := range j.Steps {
		byStep[step] = j.tasksOf(p, step)
		j.Tasks = append(j.Tasks, byStep[step]...)
	}
	lastOf := map[string]*Task{}
	for _, step := range j.Steps {
		edges := j.writtenEdges(step, byStep)
		for _, task := range byStep[step] {
			task.After = slices.Clone(edges)
			if last := lastOf[step.Sequence]; last != nil && step.Sequence != "" {
				task.After = append(task.After, Edge{last, OnEnd})
			}
			lastOf[step.Sequence] = task
		}
	}
	if !j.sortTasks() {
		return
	}
	for _, task := range j.Tasks {
		for _, other := range j.Tasks {
			// What is written wins: a step that is tied to another, either way round, gets no more from it.
			on, implied := implies(other, task)
			// A check stands where it is written: after all that comes before it, and in the way of all the rest.
			if other.Step.Kind == ConformStep || task.Step.Kind == ConformStep {
				on, implied = OnNoFailure, slices.Index(j.Steps, other.Step) < slices.Index(j.Steps, task.Step) && task.Step.AfterFailure == nil
			}
			tied := slices.Contains(slices.Concat(task.Step.After, task.Step.AfterFailure, task.Step.AfterEnd), other.Step.Name) ||
				slices.Contains(task.Step.Consults, other.Step)
			if implied && !tied && !other.waitsFor(task, map[*Task]bool{}) {
				task.After = append(task.After, Edge{other, on})
			}
		}
	}
	j.sortTasks()
}

func (j *Job) tasksOf(p *Project, step *JobStep) (tasks []*Task) {
	if step.Kind != LoadStep && step.Kind != ReconcileStep {
		return []*Task{{Name: step.Name, Step: step}}
	}
	loadedByName := func(feed *Feed) bool {
		return slices.ContainsFunc(j.Steps, func(s *JobStep) bool { return s.Kind == LoadStep && slices.Contains(s.Feeds, feed) })
	}
	wanted := map[*Feed]bool{}
	for _, feed := range slices.Backward(p.Feeds) {
		if !wanted[feed] && !slices.Contains(step.Feeds, feed) {
			continue
		}
		tasks = slices.Insert(tasks, 0, &Task{Name: step.Name + ":" + feed.Name, Step: step, Feed: feed})
		for _, needed := range slices.Concat(feed.Needs(), feed.Inputs(), p.WithCalendar(feed)[1:]) {
			wanted[needed] = step.Kind == LoadStep && needed.ComesAlong() && !loadedByName(needed)
		}
	}
	if len(tasks) == 1 {
		tasks[0].Name = step.Name
	}
	return tasks
}

func (j *Job) writtenEdges(step *JobStep, byStep map[*JobStep][]*Task) (edges []Edge) {
	tie := func(other *JobStep, on Outcome) {
		for _, task := range byStep[other] {
			edges = append(edges, Edge{task, on})
		}
	}
	for _, list := range []struct {
		key   string
		names []string
		on    Outcome
	}{{"after", step.After, OnSuccess}, {"after_failure", step.AfterFailure, OnFailure}, {"after_end", step.AfterEnd, OnEnd}} {
		for _, name := range list.names {
			other, err := find("noun.step", name, j.Steps, func(s *JobStep) string { return s.Name })
			tie(other, list.on)
			if err != nil {
				j.document.add(step.path+"."+list.key, err)
			}
		}
	}
	tokens := usersql.Token.FindAllString(step.If.Text, -1)
	for _, other := range j.Steps {
		for i := 1; i < len(tokens) && !slices.Contains(step.Consults, other); i++ {
			if tokens[i] == "." && strings.Trim(tokens[i-1], "\"`") == other.Name {
				step.Consults = append(step.Consults, other)
				tie(other, OnEnd)
			}
		}
	}
	return edges
}

// implies says whether, and how, the definitions make one task wait for an earlier one.
func implies(first, then *Task) (Outcome, bool) {
	switch before, after := first.Step.Kind, then.Step.Kind; {
	case first == then:
		return "", false
	case after == VerifyBackupStep:
		return OnEnd, before == BackupStep
	case after == ReportStep:
		return impliesOfReport(first, then)
	case before == WaitDaysStep || after == WaitDaysStep:
		return impliesOfWait(first, then)
	case after == BackupStep:
		return OnEnd, before == LoadStep || before == ArchiveStep
	case before == PullStep:
		return OnEnd, after == LoadStep
	case before == ShipStep:
		return OnEnd, after == ArchiveStep
	case before == WaitBranchesStep:
		return OnEnd, after != LoadStep && after != WaitBranchesStep && slices.ContainsFunc(then.Step.Feeds, (*Feed).Gathered)
	case before != LoadStep, after == WaitBranchesStep:
		return "", false
	case after == LoadStep && slices.Contains(then.Feed.Inputs(), first.Feed):
		// A model is right for whatever its feeds have published, but not over a model that was not built.
		return map[bool]Outcome{true: OnEnd, false: OnNoFailure}[first.Feed.Model == nil], true
	case after == LoadStep && first.Feed.ComesAlong():
		// A dictionary or a model that a step has brought along is for that step's feeds alone.
		return OnNoFailure, slices.Contains(then.Feed.Needs(), first.Feed) && (first.Step == then.Step || slices.Contains(first.Step.Feeds, first.Feed))
	case after == LoadStep:
		return OnEnd, slices.Contains(then.Feed.Needs(), first.Feed)
	case after == ReconcileStep:
		return OnNoFailure, then.Feed == first.Feed
	case after == ArchiveStep || after == KPITestStep || after == SendRejectsStep || after == ExportStep && then.Step.Export.Rejects != "":
		return OnEnd, slices.Contains(then.Step.Feeds, first.Feed)
	}
	return OnNoFailure, slices.Contains(then.Step.Feeds, first.Feed)
}

func (t *Task) waitsFor(other *Task, seen map[*Task]bool) bool {
	seen[t] = true
	return slices.ContainsFunc(t.After, func(e Edge) bool { return e.Task == other || !seen[e.Task] && e.Task.waitsFor(other, seen) })
}

// sortTasks puts each task after those that it waits for, or reports a circle.
func (j *Job) sortTasks() bool {
	var sorted []*Task
	placed := map[*Task]bool{}
	var place func(task *Task, way []*Task) bool
	place = func(task *Task, way []*Task) bool {
		if at := slices.Index(way, task); at >= 0 {
			var names []string
			for _, member := range append(way[at:], task) {
				names = append(names, member.Step.Name)
			}
			j.document.fail(task.Step.path, "job.step_cycle", "steps", strings.Join(names, " → "))
			return false
		}
		for _, edge := range task.After {
			if !placed[edge.Task] && !place(edge.Task, append(way, task)) {
				return false
			}
		}
		sorted, placed[task] = append(sorted, task), true
		return true
	}
	for _, task := range j.Tasks {
		if !placed[task] && !place(task, nil) {
			return false
		}
	}
	j.Tasks = sorted
	return true
}
