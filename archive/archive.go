// Package archive ends the life of rows: it expires what the layers keep no longer, moves old months of
// DW to Parquet files and back, and backs the stores up.
//
// Each pass is a method that takes the time and reports what it did. Any may be killed and run again.
// Nothing leaves DW before its copy has been read back from the storage and verified.
package archive

import (
	"context"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/spool"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
)

// Archiver keeps one project's retention, archive and backups. Any number may work at once, in any number of processes.
type Archiver struct {
	project *project.Project
	stores  *stores.Stores
	feeds   *feedtx.Manager
	// open gives the storage for one pass.
	open func() (storage, error)
	// pieceBytes is the size of a backup's pieces, before they are compressed.
	pieceBytes int
	// reached is called before each step; tests kill a pass there.
	reached func(step string)
}

// New makes an Archiver. The manager must be the one that keeps the project's rollups.
func New(p *project.Project, s *stores.Stores, feeds *feedtx.Manager) *Archiver {
	return &Archiver{
		project: p, stores: s, feeds: feeds, pieceBytes: 8 << 20, reached: func(string) {},
		open: func() (storage, error) { return openStorage(s.Archive, p.Dir) },
	}
}

// pass is an Archiver with its storage open.
type pass struct {
	*Archiver
	storage storage
}

// lockName can be no feed's.
const lockName = "@archive"

// alone runs work while no other process uses the project's storage.
func (a *Archiver) alone(ctx context.Context, work func(pass) error) error {
	opened, err := a.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	return a.stores.Control.Exclusively(ctx, []string{lockName}, func() error { return work(pass{a, opened}) })
}

// spoolFile lies beside the stores, since the system's temporary folder may be too small for a month.
func spoolFile(projectDir string) (*os.File, error) {
	folder := filepath.Join(projectDir, stores.Folder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return spool.File(folder)
}
