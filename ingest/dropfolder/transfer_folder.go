package dropfolder

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// TransferFolder is a folder into which Decant puts files for others: a disk's, or a connection's.
type TransferFolder struct {
	drop *Drop
	root string
}

// Serves tells whether connections of this scheme have folders.
func Serves(scheme string) bool { return dialers[scheme] != nil }

// TransferFolderOn is a connection's folder.
func TransferFolderOn(p *project.Project, connection string) *TransferFolder {
	return &TransferFolder{drop: onConnection(p, connection)}
}

// TransferFolderIn is a folder of this machine. It must exist, so that a disk which is not mounted is noticed.
func TransferFolderIn(p *project.Project, dir string) (*TransferFolder, error) {
	if info, err := os.Stat(p.Path(dir)); err != nil || !info.IsDir() {
		return nil, project.Usage("drop.not_a_folder", "path", dir)
	}
	return &TransferFolder{Of(p, &project.Source{}), p.Path(dir)}, nil
}

// Close ends the connection, if there is one.
func (s *TransferFolder) Close() { s.drop.Close() }

// Put stores a file, which has its name only once it is whole.
func (s *TransferFolder) Put(ctx context.Context, name string, content io.ReaderAt, size int64) error {
	return s.drop.with(ctx, func(f folder) (err error) {
		switch f := f.(type) {
		case local:
			_, err = objectstore.Folder(s.root).PutLocked(ctx, name, content, size, time.Time{})
		case bucket:
			_, err = f.store.Put(ctx, name, content, size)
		case sftpFolder:
			err = f.put(name, io.NewSectionReader(content, 0, size))
		case ftpFolder:
			err = f.put(name, io.NewSectionReader(content, 0, size))
		}
		return err
	})
}

// Names lists the files in one of its folders, which need not exist.
func (s *TransferFolder) Names(ctx context.Context, dir string) (names []string, err error) {
	files, err := s.drop.list(ctx, path.Join(s.root, dir), "*")
	if s.drop.absent(err) {
		return nil, nil
	}
	for _, file := range files {
		names = append(names, path.Base(file.Path))
	}
	return names, err
}

// Read hands a file's content to read, which is called again if an old connection breaks.
func (s *TransferFolder) Read(ctx context.Context, name string, read func(io.Reader) error) error {
	return s.drop.with(ctx, func(f folder) error {
		content, err := f.open(ctx, File{Path: path.Join(s.root, name)}, 0)
		if err != nil {
			return err
		}
		return errors.Join(read(content), content.Close())
	})
}

// Remove deletes a file.
func (s *TransferFolder) Remove(ctx context.Context, name string) error {
	return s.drop.with(ctx, func(f folder) error { return f.remove(ctx, File{Path: path.Join(s.root, name)}) })
}
