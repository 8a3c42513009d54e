package jobs

import (
	"context"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/layers"
)

func (s *steps) backUp(ctx context.Context, loader *layers.Loader) (string, error) {
	b, _, err := archive.New(s.Project, s.Stores, loader.Feeds).BackupAndCopy(ctx, s.Clock.Now, archive.BackupOptions{})
	detail := message.Text("job.backup_made", "backup", b.ID, "size", humanize.Bytes(uint64(b.Size))) + "; " +
		message.Text("job.backup_added", "size", humanize.Bytes(uint64(b.Added)))
	// The step succeeds, so that the proof follows. The status has the failure.
	if change := b.PassphraseChange(); change != nil {
		detail += "; " + change.Error()
	}
	return detail, err
}

func (s *steps) verifyBackup(ctx context.Context, loader *layers.Loader) (string, error) {
	b, err := archive.New(s.Project, s.Stores, loader.Feeds).VerifyBackup(ctx, s.Clock.Now(), os.Getenv(archive.PassphraseVariable), "")
	return message.Text("status.backup_proved", "backup", b.ID), err
}
