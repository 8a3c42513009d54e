package project

import "slices"

// resolveWaitDays keeps the feeds in the project's order, in which the step loads them.
func (s *JobStep) resolveWaitDays(p *Project) error {
	named, err := pick(s.WaitDays, slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !f.ByDate() }), p.Feed)
	if err != nil {
		return err
	} else if len(named) == 0 {
		return Usage("days.no_dated_feed")
	} else if at := slices.IndexFunc(named, func(f *Feed) bool { return !f.HasDays() }); at >= 0 {
		return Usage("days.feed_undated", "feed", named[at].Name)
	}
	s.Feeds = slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !slices.Contains(named, f) })
	return s.parseUntil()
}

// impliesOfWait is implies for two tasks of which one waits for days, and loads them.
func impliesOfWait(first, then *Task) (Outcome, bool) {
	if then.Step.Kind == WaitDaysStep {
		needed := func(f *Feed) bool { return slices.Contains(f.Needs(), first.Feed) }
		return OnEnd, first.Step.Kind == PullStep ||
			first.Step.Kind == LoadStep && slices.ContainsFunc(then.Step.Feeds, needed) && !slices.Contains(then.Step.Feeds, first.Feed)
	}
	read := then.Step.Feeds
	if then.Feed != nil {
		read = slices.Concat(then.Feed.Needs(), then.Feed.Inputs(), []*Feed{then.Feed})
	}
	waited := slices.ContainsFunc(read, func(f *Feed) bool { return slices.Contains(first.Step.Feeds, f) })
	switch kind := then.Step.Kind; {
	case kind == BackupStep:
		return OnEnd, true
	case kind == CheckStep || kind == ReconcileStep || kind == ExportStep && then.Step.Export.Rejects == "":
		return OnNoFailure, waited
	}
	return OnEnd, waited
}
