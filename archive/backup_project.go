package archive

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/values"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers/model"
)

func readProject(ctx context.Context, dir string, s *stores.Stores) (*project.Project, error) {
	p, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	return model.Complete(ctx, p, s)
}

// writeProject stores the project's files, and gives the digest of what they define. Files with a fault are stored too, and fail the proof.
func (p pass) writeProject(ctx context.Context, w *pieceWriter) (files []storedFile, digest string, err error) {
	release, err := fileset.Hold(p.project.Dir)
	if err != nil {
		return nil, "", err
	}
	defer release()
	present := p.project
	if read, fault := readProject(ctx, present.Dir, p.stores); fault == nil {
		present, digest = read, read.Digest()
	}
	names, err := present.AllFiles()
	if err == nil {
		files, err = w.writeFiles(ctx, os.DirFS(present.Dir), names, nil)
	}
	return files, digest, err
}

// proveProject reads the project from the backup's files alone.
func (p pass) proveProject(ctx context.Context, scratch *stores.Stores, r pieceBackup) error {
	dir := filepath.Join(p.workFolder(), "project")
	files, err := projectFilesOf(ctx, r)
	if err != nil {
		return err
	} else if err := (&ProjectFiles{dir: dir, files: files}).Write(); err != nil {
		return err
	}
	read, err := readProject(ctx, dir, scratch)
	if err != nil {
		return message.Error("backup.project_unreadable", "cause", err)
	} else if read.Digest() != r.Definitions {
		return message.Error("backup.project_differs")
	}
	return nil
}

type projectFile struct {
	name string
	text []byte
}

func projectFilesOf(ctx context.Context, r backupReader) (files []projectFile, err error) {
	err = r.eachProjectFile(ctx, func(name string, text []byte) error {
		if !filepath.IsLocal(name) {
			return errAltered
		}
		files = append(files, projectFile{name, append([]byte{}, text...)})
		return nil
	})
	return files, err
}

// ProjectFiles are those of a backup, on their way into a folder.
type ProjectFiles struct {
	Backup Backup

	dir     string
	files   []projectFile
	written []string
}

// ReadProjectFiles reads those of the backup with this id, or else of the newest. address is the storage's, and name the project's.
func ReadProjectFiles(ctx context.Context, address, name, dir, id, passphrase string) (*ProjectFiles, error) {
	opened, err := openStorage(address, dir)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	f := &ProjectFiles{dir: dir}
	f.Backup, err = backupStore{opened, name}.open(ctx, dir, id, passphrase, func(_ Backup, r backupReader) (err error) {
		f.files, err = projectFilesOf(ctx, r)
		return err
	})
	return f, err
}

// Match fails if the folder would be another project than the backup's. A folder without decant.yaml may lack files, which Write adds.
func (f *ProjectFiles) Match() error {
	var differing []string
	isProject := localfile.Exists(filepath.Join(f.dir, project.File))
	for _, file := range f.files {
		if text, err := fileset.Content(f.dir, file.name); err != nil {
			return err
		} else if !fileset.Equal(text, file.text) && (text != nil || isProject) {
			differing = append(differing, file.name)
		}
	}
	for _, name := range append((&project.Project{Dir: f.dir}).Files(), values.DeclaredFile) {
		if localfile.Exists(filepath.Join(f.dir, name)) && !slices.ContainsFunc(f.files, func(file projectFile) bool { return file.name == name }) {
			differing = append(differing, name)
		}
	}
	if differing != nil {
		return project.Usage("backup.files_differ", "backup", f.Backup.ID, "dir", f.dir, "files", strings.Join(differing, ", "))
	}
	return nil
}

// Write adds the files that the folder lacks.
func (f *ProjectFiles) Write() error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range f.files {
		if _, err := root.Stat(file.name); err == nil {
			continue
		}
		f.written = append(f.written, file.name)
		if err := errors.Join(root.MkdirAll(path.Dir(file.name), 0o755), renameio.WriteFile(file.name, file.text, 0o640, renameio.WithRoot(root))); err != nil {
			return err
		}
	}
	return nil
}

// TakeBack removes what Write has added.
func (f *ProjectFiles) TakeBack() error { return removeFiles(f.dir, f.written) }

// removeFiles begins with the last, and also removes the folders that it empties.
func removeFiles(dir string, names []string) error {
	for _, name := range slices.Backward(names) {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			_ = os.Remove(filepath.Join(dir, folder)) // one that has other files stays
		}
	}
	return nil
}
