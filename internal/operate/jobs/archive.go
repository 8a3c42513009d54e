package jobs

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// Expire ends what the layers keep no longer. A server does so all day, since a held batch may last only one.
func (r *Runner) Expire(ctx context.Context) error {
	_, err := archive.New(r.Project, r.Stores, r.Loader.Feeds).Expire(ctx, r.Clock.Now(), false)
	return errors.Join(err, r.Reports().Expire(ctx))
}

func (s *steps) archive(ctx context.Context, loader *layers.Loader, task *project.Task, result *control.TaskResult) (string, error) {
	narrowed := *s.Project
	narrowed.Feeds = task.Step.Feeds
	archiver, now := archive.New(&narrowed, s.Stores, loader.Feeds), s.Clock.Now()
	expired, err := archiver.Expire(ctx, now, false)
	var purged int64
	for _, e := range expired {
		purged += e.Rejects
	}
	moved, failure := archiver.Archive(ctx, now, false)
	for _, month := range moved {
		result.Rows += month.Rows
	}
	inClear, unmasked := archiver.Mask(ctx, now, false)
	for _, file := range inClear {
		s.log(ctx, task.Name, file.Key+": "+file.Masking(now))
	}
	return message.Text("job.archived", "rows", humanize.Comma(result.Rows), "purged", humanize.Comma(purged)), errors.Join(err, failure, unmasked)
}
