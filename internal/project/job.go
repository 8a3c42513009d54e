package project

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Job is a graph of steps that runs on a schedule, or when asked.
type Job struct {
	Description string     `yaml:"description"`
	Cron        string     `yaml:"schedule"`
	Every       Span       `yaml:"every"`
	Days        DaySet     `yaml:"days"`
	Parallel    int        `yaml:"parallel"`
	Steps       []*JobStep `yaml:"steps"`

	Name string `yaml:"-"`
	// Schedule is nil for a job that runs only when asked.
	Schedule *Schedule `yaml:"-"`
	// Tasks has each after all that it waits for.
	Tasks []*Task `yaml:"-"`
	// BuiltIn is set for a job that has no file.
	BuiltIn bool `yaml:"-"`

	document *document
}

const (
	defaultParallel = 2
	maxJobSteps     = 500
)

// The jobs that a project gets by itself: nightly when it has no job, and archive when none of its own has that step.
const (
	nightlyJob = `
description: Loads every feed, tests the KPIs, and archives what has aged out.
schedule: "0 2 * * *"
steps:
  - {load: all, retries: 3, backoff: 5m}
  - {kpi_test: all}
  - {archive: all, retries: 3, backoff: 5m}`
	shipStep = `
  - {ship: yesterday, retries: 3, backoff: 5m}`
	archiveJob = `
description: Archives what has aged out.
schedule: "0 4 * * *"
steps: [{archive: all, retries: 3, backoff: 5m}]`
)

// At is where the job's file has a dotted path such as "steps.2".
func (j *Job) At(path string) Position { return j.document.at(path) }

// Job finds a job.
func (p *Project) Job(name string) (*Job, error) {
	return find("noun.job", name, p.Jobs, func(j *Job) string { return j.Name })
}

func (p *Project) readJobs() []*document {
	var documents []*document
	for name, file := range definitions(p.Dir, "jobs") {
		j := &Job{Name: name}
		j.document = readDocument(p.Dir, file, j)
		if twin, err := p.Job(name); err == nil {
			j.document.fail("", "name.taken", "name", name, "file", twin.document.file)
		} else if twin := p.feedNamed(name); twin != nil {
			j.document.fail("", "job.name_taken", "name", name, "file", twin.document.file)
		}
		p.Jobs, documents = append(p.Jobs, j), append(documents, j.document)
	}
	archives := func(j *Job) bool {
		return slices.ContainsFunc(j.Steps, func(s *JobStep) bool { return s != nil && s.Archive != nil })
	}
	if len(p.Jobs) == 0 && p.HeadOffice != nil {
		p.addBuiltInJob("nightly", nightlyJob+shipStep)
	} else if len(p.Jobs) == 0 {
		p.addBuiltInJob("nightly", nightlyJob)
	} else if !slices.ContainsFunc(p.Jobs, archives) {
		p.addBuiltInJob("archive", archiveJob)
	}
	for _, j := range p.Jobs {
		if len(j.document.faults) == 0 {
			j.check(p)
		}
	}
	return documents
}

func (p *Project) addBuiltInJob(name, definition string) {
	for slices.ContainsFunc(p.Jobs, func(j *Job) bool { return j.Name == name }) || slices.ContainsFunc(p.Feeds, func(f *Feed) bool { return f.Name == name }) {
		name += "_job"
	}
	j := &Job{Name: name, BuiltIn: true, document: parseDocument("the built-in job "+name, []byte(definition))}
	decodeDocument(j.document, j)
	p.Jobs = append(p.Jobs, j)
}

func (j *Job) check(p *Project) {
	d := j.document
	d.checkName("", "noun.job", j.Name)
	var err error
	if j.Schedule, err = newSchedule(j.Cron, time.Duration(j.Every), p.Zone); err != nil {
		d.add(map[bool]string{true: "every", false: "schedule"}[j.Cron == ""], err)
	}
	j.Days.check(d, "days")
	if j.Parallel = cmp.Or(j.Parallel, defaultParallel); j.Parallel < 1 {
		d.fail("parallel", "job.parallel_invalid")
	}
	if len(j.Steps) == 0 || len(j.Steps) > maxJobSteps || slices.Contains(j.Steps, nil) {
		d.fail("steps", "job.steps_out_of_range", "limit", maxJobSteps)
		return
	}
	for i, step := range j.Steps {
		step.path = item("steps", i)
		step.check(p, j)
	}
	j.nameSteps()
	if len(d.faults) == 0 {
		j.layOut(p)
		j.checkDeadlines()
	}
}

// nameSteps calls a step without a name after its kind.
func (j *Job) nameSteps() {
	taken := map[string]bool{}
	for _, step := range j.Steps {
		if step.Name == "" {
			continue
		}
		j.document.checkName(step.path+".name", "noun.step", step.Name)
		if taken[step.Name] {
			j.document.fail(step.path+".name", "job.step_repeated", "step", step.Name)
		}
		taken[step.Name] = true
	}
	for _, step := range j.Steps {
		if step.Name == "" {
			step.Name = NameFor(string(step.Kind), func(name string) bool { return taken[name] })
			taken[step.Name] = true
		}
	}
}

// linkJobs refuses jobs that run one another in a circle, and warns of feeds that nothing would load.
func (p *Project) linkJobs() []*document {
	loaded, sound := map[*Feed]bool{}, map[*Job]bool{}
	var visit func(j *Job, way []*Job) bool
	visit = func(j *Job, way []*Job) bool {
		way = append(way, j)
		for _, task := range j.Tasks {
			inner := task.Step.Inner
			switch task.Step.Kind {
			case LoadStep:
				loaded[task.Feed] = true
			case WaitDaysStep:
				for _, feed := range task.Step.Feeds {
					loaded[feed] = true
				}
			}
			if at := slices.Index(way, inner); at >= 0 {
				var names []string
				for _, member := range append(way[at:], inner) {
					names = append(names, member.Name)
				}
				j.document.fail(task.Step.path, "job.cycle", "jobs", strings.Join(names, " → "))
				return false
			}
			if inner != nil && !sound[inner] && !visit(inner, way) {
				return false
			}
		}
		sound[j] = true
		return true
	}
	for _, j := range p.Jobs {
		if !visit(j, nil) {
			return nil
		}
	}
	for _, feed := range p.Feeds {
		if !loaded[feed] && !feed.Gathered() && !feed.Dictionary && feed.Model == nil && feed.Source.Every == 0 {
			p.warn(feed.At(""), "job.feed_unscheduled")
		}
	}
	return nil
}
