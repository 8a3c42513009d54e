package project

import (
	"slices"
	"time"
)

func (s *JobStep) resolveReports(p *Project) (err error) {
	sent := slices.DeleteFunc(slices.Clone(p.Reports), func(r *Report) bool { return r.Send == nil })
	if s.Reports, err = pick(s.Report, sent, p.Report); err != nil {
		return err
	}
	for _, r := range s.Reports {
		if r.Send == nil {
			return Usage("report.send_missing", "report", r.Name)
		}
		s.Feeds = appendNew(s.Feeds, r.Reads()...)
	}
	s.Feeds = p.Sources(s.Feeds)
	return s.parseUntil()
}

func (s *JobStep) parseUntil() (err error) {
	if s.Until != "" {
		if s.Clock, err = time.Parse(timeOfDay, s.Until); err != nil {
			return Usage("job.time_invalid")
		}
	}
	return nil
}

// impliesOfReport is implies for a report. It goes after the work on its data however that ends, since it then says what it lacks.
func impliesOfReport(first, then *Task) (Outcome, bool) {
	touched := first.Step.Feeds
	switch first.Step.Kind {
	case LoadStep:
		touched = []*Feed{first.Feed}
	case WaitBranchesStep:
		return OnEnd, slices.ContainsFunc(then.Step.Feeds, (*Feed).Gathered)
	case WaitDaysStep, KPITestStep:
	default:
		return "", false
	}
	return OnEnd, slices.ContainsFunc(touched, func(f *Feed) bool { return slices.Contains(then.Step.Feeds, f) })
}

// checkDeadlines refuses a report whose deadline would pass while the job is still waiting for its days.
func (j *Job) checkDeadlines() {
	for _, task := range j.Tasks {
		for _, other := range j.Tasks {
			if task.Step.Kind == ReportStep && task.Step.Until != "" && other.Step.Kind == WaitDaysStep && other.Step.Until == "" &&
				other.Step.Timeout == defaultTimeout && task.waitsFor(other, map[*Task]bool{}) {
				j.document.fail(other.Step.path, "report.wait_outlasts", "step", task.Step.Name, "time", task.Step.Until)
			}
		}
	}
}
