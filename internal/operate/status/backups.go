package status

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// offsiteFor is how long a copy on another machine will do. It leaves a day's slack for a disk that is changed weekly.
const offsiteFor = 8 * 24 * time.Hour

// ofBackups says whether a copy has left the machine, whether the passphrase has changed, and whether the last copy and the last proofs succeeded.
func (s Survey) ofBackups(ctx context.Context, now time.Time) (findings []Finding, err error) {
	records, err := s.Stores.Control.BackupRecords(ctx)
	if err != nil {
		return nil, err
	}
	findings = append(findings, s.ofOffsite(records, now))
	for _, task := range []struct {
		task   control.BackupTask
		advice string
	}{
		{control.PassphraseTask, message.Text("status.advice_passphrase")},
		{control.CopyTask, message.Text("status.advice_copy_again")},
		{control.ProofTask, message.Text("status.advice_prove_again")},
		{control.CopyProofTask, message.Text("status.advice_prove_copy_again")},
	} {
		r, done := records[task.task]
		f := Finding{Kind: "backup", Name: string(task.task), State: OK, At: r.At, Detail: message.Text("status.backup_proved", "backup", r.Backup)}
		if r.Failure != "" {
			f.State, f.Detail, f.Advice, f.Occasion = Failing, r.Failure, task.advice, s.dayOf(r.At)
		}
		if r.Failure != "" || done && (task.task == control.ProofTask || task.task == control.CopyProofTask) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// ofOffsite calls for a person only in a project that takes backups, or means to.
func (s Survey) ofOffsite(records map[control.BackupTask]control.BackupRecord, now time.Time) Finding {
	f := Finding{Kind: "backup", Name: string(control.OffsiteTask), State: Warning, Detail: message.Text("status.no_copy_left"), Advice: message.Text("status.advice_copy")}
	scheduled := slices.ContainsFunc(s.Project.Jobs, func(job *project.Job) bool {
		return slices.ContainsFunc(job.Steps, func(step *project.JobStep) bool { return step.Kind == project.BackupStep })
	})
	_, taken := records[control.TakeTask]
	r, left := records[control.OffsiteTask]
	disproved := func(task control.BackupTask) bool {
		return records[task].Failure != "" && records[task].Place == r.Place
	}
	switch {
	case left && (disproved(control.ProofTask) || disproved(control.CopyProofTask)):
		f.At, f.Detail, f.Advice = r.At, message.Text("status.copy_unproved", "storage", r.Place), ""
	case left && now.Sub(r.TakenAt) > offsiteFor:
		f.At, f.Detail = r.At, message.Text("status.copy_old", "day", s.dayOf(r.TakenAt), "storage", r.Place)
	case left:
		f.State, f.At, f.Detail, f.Advice = OK, r.At, message.Text("status.copy_left", "backup", r.Backup, "storage", r.Place), ""
	case !taken && !scheduled:
		f.State, f.Advice = Idle, message.Text("status.advice_back_up")
	}
	return f
}
