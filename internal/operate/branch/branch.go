// Package branch ships feeds from branch offices into a head office, and standards the other way.
//
// A branch packs what it has published into bundles, which wait in its outbox and travel in pieces.
// Head office joins the pieces in its buffer, and applies each bundle once and in order.
package branch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers"
)

// Office is a branch or a head office. Any number of processes on its machine may work on it at once.
type Office struct {
	Project *project.Project
	Control *control.Store
	Loader  *layers.Loader
	// Drafts is needed only to pull a version of the standard.
	Drafts standard.Stores
}

// folder is one of the office's own, which need not exist.
func (o Office) folder(names ...string) string {
	return filepath.Join(o.Project.Dir, stores.Folder, "bundles", filepath.Join(names...))
}

// namesIn lists a folder in order.
func namesIn(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// alone runs work once no other process is at work in a folder.
func (o Office) alone(ctx context.Context, folder string, work func() error) error {
	return o.Control.Exclusively(ctx, []string{"@bundles/" + folder}, work)
}
