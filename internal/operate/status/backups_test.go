package status

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func TestOnlyARecentCopyOnAnotherMachineWillDo(t *testing.T) {
	type records = map[control.BackupTask]control.BackupRecord
	now := time.Date(2030, 1, 20, 0, 0, 0, 0, time.UTC)
	s := Survey{Project: &project.Project{Zone: time.UTC}}
	daysAgo := func(days int) control.BackupRecord {
		return control.BackupRecord{TakenAt: now.AddDate(0, 0, -days), At: now}
	}
	assert.Equal(t, s.ofOffsite(nil, now).State, Idle)
	assert.Equal(t, s.ofOffsite(records{control.TakeTask: daysAgo(0), control.CopyTask: daysAgo(0)}, now).State, Warning)
	assert.Equal(t, s.ofOffsite(records{control.OffsiteTask: daysAgo(7)}, now).State, OK)
	assert.Equal(t, s.ofOffsite(records{control.OffsiteTask: daysAgo(9)}, now).State, Warning)
	failed := control.BackupRecord{Failure: "a piece is missing"}
	assert.Equal(t, s.ofOffsite(records{control.OffsiteTask: daysAgo(0), control.CopyProofTask: failed}, now).State, Warning)
	failed.Place = "another"
	assert.Equal(t, s.ofOffsite(records{control.OffsiteTask: daysAgo(0), control.ProofTask: failed}, now).State, OK)
	s.Project.Jobs = []*project.Job{{Steps: []*project.JobStep{{Kind: project.BackupStep}}}}
	assert.Equal(t, s.ofOffsite(nil, now).State, Warning)
}
