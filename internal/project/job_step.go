package project

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/base/export"
)

// StepKind is what a job's step does. It is the key that the step is written with.
type StepKind string

// The kinds of step.
const (
	LoadStep      StepKind = "load"
	WaitFileStep  StepKind = "wait_file"
	WaitUntilStep StepKind = "wait_until"
	WaitDaysStep  StepKind = "wait_days"
	CheckStep     StepKind = "check"
	ConformStep   StepKind = "conform"
	KPITestStep   StepKind = "kpi_test"
	ReconcileStep StepKind = "reconcile"
	ExportStep    StepKind = "export"
	ReportStep    StepKind = "report"
	ArchiveStep   StepKind = "archive"
	BackupStep    StepKind = "backup"
	InnerJobStep  StepKind = "job"

	SendRejectsStep  StepKind = "send_rejects"
	VerifyBackupStep StepKind = "verify_backup"

	ShipStep         StepKind = "ship"
	PullStep         StepKind = "pull"
	WaitBranchesStep StepKind = "wait_branches"
)

// Waits tells whether a step of this kind takes none of its job's parallel places.
func (k StepKind) Waits() bool {
	return k == WaitFileStep || k == WaitUntilStep || k == WaitDaysStep || k == WaitBranchesStep || k == ReportStep
}

// JobStep is one item of a job's `steps`.
type JobStep struct {
	Name string `yaml:"name"`

	Load      []string   `yaml:"load"`
	WaitFile  string     `yaml:"wait_file"`
	WaitUntil string     `yaml:"wait_until"`
	WaitDays  []string   `yaml:"wait_days"`
	Check     Expression `yaml:"check"`
	Conform   string     `yaml:"conform"`
	KPITest   []string   `yaml:"kpi_test"`
	Reconcile []string   `yaml:"reconcile"`
	Export    *Export    `yaml:"export"`
	Report    []string   `yaml:"report"`
	Archive   []string   `yaml:"archive"`
	Backup    bool       `yaml:"backup"`
	Job       string     `yaml:"job"`

	SendRejects  *RejectSending `yaml:"send_rejects"`
	VerifyBackup bool           `yaml:"verify_backup"`

	Ship         string      `yaml:"ship"`
	Pull         bool        `yaml:"pull"`
	WaitBranches *BranchWait `yaml:"wait_branches"`

	After        []string   `yaml:"after"`
	AfterFailure []string   `yaml:"after_failure"`
	AfterEnd     []string   `yaml:"after_end"`
	If           Expression `yaml:"if"`
	Sequence     string     `yaml:"sequence"`
	Until        string     `yaml:"until"`
	Timeout      Span       `yaml:"timeout"`
	Retries      uint8      `yaml:"retries"`
	Backoff      Span       `yaml:"backoff"`

	Kind StepKind `yaml:"-"`
	// Feeds are those that the step names or reads.
	Feeds   []*Feed   `yaml:"-"`
	KPIs    []*KPI    `yaml:"-"`
	Reports []*Report `yaml:"-"`
	Inner   *Job      `yaml:"-"`
	// Clock is the hour and minute until which it waits.
	Clock time.Time `yaml:"-"`
	// Consults are the steps whose results If uses.
	Consults []*JobStep `yaml:"-"`

	path string
}

// Export is a file that a step writes: a KPI's answer, a query's, or a feed's open rejects.
type Export struct {
	Out       string     `yaml:"out"`
	SQL       Expression `yaml:"sql"`
	Separator string     `yaml:"separator"`
	Rejects   string     `yaml:"rejects"`
	KPI       string     `yaml:"kpi"`
	Question  `yaml:",inline"`
}

const (
	everything     = "all"
	defaultTimeout = Span(12 * time.Hour)
	defaultBackoff = Span(time.Minute)
)

func (s *JobStep) check(p *Project, j *Job) {
	d := j.document
	var all, given []string
	for _, kind := range []struct {
		key   StepKind
		given bool
	}{
		{LoadStep, s.Load != nil}, {WaitFileStep, s.WaitFile != ""}, {WaitUntilStep, s.WaitUntil != ""}, {CheckStep, !s.Check.Empty()},
		{ConformStep, s.Conform != ""}, {KPITestStep, s.KPITest != nil}, {ReconcileStep, s.Reconcile != nil}, {ExportStep, s.Export != nil},
		{ArchiveStep, s.Archive != nil}, {BackupStep, s.Backup}, {InnerJobStep, s.Job != ""}, {ReportStep, s.Report != nil},
		{ShipStep, s.Ship != ""}, {PullStep, s.Pull}, {WaitBranchesStep, s.WaitBranches != nil}, {WaitDaysStep, s.WaitDays != nil},
		{SendRejectsStep, s.SendRejects != nil}, {VerifyBackupStep, s.VerifyBackup},
	} {
		all = append(all, string(kind.key))
		if kind.given {
			s.Kind, given = kind.key, append(given, string(kind.key))
		}
	}
	if len(given) != 1 {
		d.fail(s.path, "job.step_kind_unclear", "given", len(given), "kinds", strings.Join(all, ", "))
		return
	}
	if err := s.resolve(p, d); err != nil {
		d.add(s.path+"."+string(s.Kind), err)
	}
	if !s.If.Empty() {
		s.If.check(d, s.path+".if")
	}
	if s.Until != "" && s.Kind != WaitDaysStep && s.Kind != ReportStep {
		d.fail(s.path+".until", "days.until_misplaced")
	}
	s.Backoff = cmp.Or(s.Backoff, defaultBackoff)
	if s.Kind != WaitUntilStep && s.Kind != WaitBranchesStep && s.Kind != InnerJobStep && s.Until == "" {
		s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	}
}

func (s *JobStep) resolve(p *Project, d *document) (err error) {
	switch s.Kind {
	case LoadStep, ReconcileStep, ArchiveStep:
		s.Feeds, err = pick(slices.Concat(s.Load, s.Reconcile, s.Archive), p.Feeds, p.Feed)
		if s.Kind == ReconcileStep && slices.Equal(s.Reconcile, []string{everything}) {
			s.Feeds = slices.DeleteFunc(s.Feeds, func(f *Feed) bool { return f.Model != nil })
		}
	case KPITestStep:
		s.KPIs, err = pick(s.KPITest, p.KPIs, p.KPI)
	case WaitFileStep:
		if !doublestar.ValidatePathPattern(s.WaitFile) {
			err = Usage("job.pattern_invalid")
		}
	case WaitUntilStep:
		if s.Clock, err = time.Parse(timeOfDay, s.WaitUntil); err != nil {
			err = Usage("job.time_invalid")
		}
	case WaitDaysStep:
		err = s.resolveWaitDays(p)
	case CheckStep:
		s.Check.At, s.Feeds = d.at(s.path+".check"), p.feedsIn(s.Check)
	case ExportStep:
		s.Export.SQL.At = d.at(s.path + ".export.sql")
		err = s.resolveExport(p, s.Export)
	case SendRejectsStep:
		err = s.resolveSendRejects(p, d)
	case ReportStep:
		err = s.resolveReports(p)
	case ConformStep:
		if !slices.Contains(p.CheckNames(), s.Conform) {
			err = AsUsage(UnknownName("noun.check", s.Conform, p.CheckNames()))
		}
	case ShipStep, PullStep, WaitBranchesStep:
		err = s.resolveOffices(p)
	case InnerJobStep:
		s.Inner, err = p.Job(s.Job)
	}
	for _, k := range s.KPIs {
		s.Feeds = append(s.Feeds, k.Feed)
	}
	return err
}

func (s *JobStep) resolveExport(p *Project, r *Export) (err error) {
	formats := export.FileFormats
	switch {
	case len(slices.DeleteFunc([]string{r.KPI, r.SQL.Text, r.Rejects}, func(text string) bool { return text == "" })) != 1:
		return Usage("job.export_kind_unclear")
	case r.KPI != "":
		s.KPIs = make([]*KPI, 1)
		if s.KPIs[0], err = p.KPI(r.KPI); err != nil {
			s.KPIs = nil
			return err
		} else if err := r.Check(s.KPIs[0]); err != nil {
			return err
		}
	case !r.Empty():
		return Usage("job.export_needs_kpi")
	case r.Rejects != "":
		s.Feeds, formats = make([]*Feed, 1), []string{"csv", "xlsx"}
		if s.Feeds[0], err = p.Feed(r.Rejects); err != nil {
			return err
		}
	default:
		s.Feeds = p.feedsIn(r.SQL)
	}
	if !slices.Contains(formats, export.FormatOf(r.Out)) {
		return Usage("job.export_out_invalid", "formats", "."+strings.Join(formats, " or ."))
	}
	r.Separator = SeparatorText(r.Separator)
	return export.Target{Path: r.Out, Separator: r.Separator}.Check()
}

// pick finds definitions by name, or gives all of them for `all`.
func pick[T *Feed | *KPI | *Report](names []string, all []T, lookUp func(string) (T, error)) (picked []T, err error) {
	if len(names) == 0 {
		return nil, Usage("job.target_missing")
	}
	for _, name := range names {
		found, err := lookUp(name)
		if err != nil && name == everything {
			return slices.Clone(all), nil
		} else if err != nil {
			return nil, err
		}
		picked = append(picked, found)
	}
	return picked, nil
}

func (p *Project) feedsIn(query Expression) []*Feed {
	names := query.Names()
	return slices.DeleteFunc(slices.Clone(p.Feeds), func(feed *Feed) bool { return !slices.Contains(names, feed.Name) })
}
