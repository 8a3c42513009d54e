package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/renameio/v2"

	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/store/stores"
)

// storedFile is a file in a backup.
type storedFile struct {
	Name     string      `json:"name"`
	Size     int64       `json:"size"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified"`
	Pieces   []piece     `json:"pieces"`
}

// workFolder exists from the start of a backup or a proof until all that it made on the way is gone.
func (a *Archiver) workFolder() string { return filepath.Join(a.project.Dir, stores.Folder, "backup") }

// keptFolders are those under .decant that a backup takes in, and how to fix the state of one feed's folder there.
var keptFolders = map[string]func(from, to string) error{"spool": stream.Snapshot, "input": linkFiles, "replaced": linkFiles}

// freezeFiles links the spools, the kept input and the replaced files into the work folder. It runs under the locks of all feeds.
func (p pass) freezeFiles() error {
	own := filepath.Join(p.project.Dir, stores.Folder)
	for name, freeze := range keptFolders {
		feeds, err := os.ReadDir(filepath.Join(own, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, feed := range slices.DeleteFunc(feeds, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
			to := filepath.Join(p.workFolder(), name, feed.Name())
			if err := os.MkdirAll(to, 0o700); err != nil {
				return err
			} else if err := freeze(filepath.Join(own, name, feed.Name()), to); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkFiles passes over folders, which have clear copies for a moment, and over unfinished files.
func linkFiles(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			err = os.Link(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
	return err
}

func (p pass) writeKept(ctx context.Context, w *pieceWriter, before []storedFile) ([]storedFile, error) {
	folder := os.DirFS(p.workFolder())
	names, err := doublestar.Glob(folder, "*/*/*", doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	return w.writeFiles(ctx, folder, names, before)
}

// writeFiles does not read a file that has the name, size and time that it had before.
func (w *pieceWriter) writeFiles(ctx context.Context, folder fs.FS, names []string, before []storedFile) (files []storedFile, err error) {
	earlier := map[string]storedFile{}
	for _, file := range before {
		earlier[file.Name] = file
	}
	for _, name := range names {
		info, err := fs.Stat(folder, name)
		if err != nil {
			return nil, err
		}
		file, found := earlier[name]
		if !found || file.Size != info.Size() || !file.Modified.Equal(info.ModTime()) {
			file = storedFile{Name: name, Size: info.Size(), Mode: info.Mode().Perm(), Modified: info.ModTime().UTC()}
			if file.Pieces, err = w.cut(ctx, func(to io.Writer) error { return copyFrom(folder, name, to) }); err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	return files, nil
}

func copyFrom(folder fs.FS, name string, to io.Writer) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, file)
	return errors.Join(err, file.Close())
}

// putKeptBack leaves alone the files that are there. A segment that is still open there has all that its copy has.
// If it fails, it takes back those that it has written.
func (s series) putKeptBack(ctx context.Context, files []storedFile, projectDir string) (failure error) {
	own := filepath.Join(projectDir, stores.Folder)
	var written []string
	defer func() {
		if failure != nil {
			failure = errors.Join(failure, removeFiles(own, written))
		}
	}()
	for _, file := range files {
		if !filepath.IsLocal(file.Name) {
			return errAltered
		}
		target := filepath.Join(own, file.Name)
		if localfile.Exists(stream.OpenName(target)) || localfile.Exists(target) {
			continue
		}
		written = append(written, file.Name)
		err := os.MkdirAll(filepath.Dir(target), 0o700)
		if err == nil {
			err = durable.Replace(target, func(to io.Writer) error { return s.read(ctx, file.Pieces, to) }, renameio.WithPermissions(file.Mode))
		}
		for folder := filepath.Dir(target); err == nil && folder != own; folder = filepath.Dir(folder) {
			err = durable.SyncFolder(filepath.Dir(folder))
		}
		if err == nil {
			err = os.Chtimes(target, time.Time{}, file.Modified)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
