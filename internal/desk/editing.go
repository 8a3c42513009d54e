package desk

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// nameAt is the name of what a file defines.
func nameAt(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// DraftSteps lays out a job as it would be with this text. names are those of the steps as they are written.
func (v *Visit) DraftSteps(file, text string) (steps []Step, names []string, err error) {
	var job *project.Job
	if err := v.mayEdit(file); err != nil {
		return nil, nil, err
	} else if p, err := v.Project.With(file, &text); err != nil {
		return nil, nil, err
	} else if job, err = p.Job(nameAt(file)); err != nil {
		return nil, nil, err
	}
	for _, step := range job.Steps {
		names = append(names, step.Name)
	}
	return stepsOf(job), names, nil
}

// AwaitReload waits, for so long at most, until the server has taken up the files that this visit has changed.
func (v *Visit) AwaitReload(ctx context.Context, patience time.Duration) {
	for end := time.Now().Add(patience); v.desk.Server.Site().Project == v.Project && time.Now().Before(end) && ctx.Err() == nil; {
		time.Sleep(50 * time.Millisecond)
	}
}
