package objectstore

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/decant-etl/decant/internal/base/message"
)

// flush puts on disk all that waits for the file system of the server's data folder, if the URL names that.
// SeaweedFS 4.18 answers an S3 write from the page cache, and has no setting that syncs its volumes, their indexes and its filer's journal.
func (s *Store) flush() error {
	if s.dataFolder == "" {
		return nil
	}
	folder, err := os.Open(s.dataFolder)
	if err == nil {
		err = errors.Join(unix.Syncfs(int(folder.Fd())), folder.Close())
	}
	if err != nil {
		return message.Error("bucket.sync_failed", "cause", err)
	}
	return nil
}
