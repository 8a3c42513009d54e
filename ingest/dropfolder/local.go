package dropfolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// local is this machine's own file system.
type local struct{}

// Local describes a file of this machine, with no stamp if it cannot be seen.
func Local(name string) File {
	file, _ := local{}.stat(context.Background(), name)
	return file
}

// The stamp has the change time, which the kernel sets and no program can set back.
func (local) stat(_ context.Context, name string) (File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return File{Path: name}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	stamp := fmt.Sprintf("%d/%d/%d/%d", stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
	return File{Path: name, Size: info.Size(), Modified: info.ModTime(), Stamp: stamp}, nil
}

func (local) list(_ context.Context, base, pattern string) ([]File, error) {
	names, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	files := make([]File, len(names))
	for i, name := range names {
		files[i] = Local(path.Join(base, name))
	}
	return files, err
}

func (local) open(_ context.Context, file File, from int64) (io.ReadCloser, error) {
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	return seek(opened, from)
}

func seek(file io.ReadSeekCloser, to int64) (io.ReadCloser, error) {
	if _, err := file.Seek(to, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (local) move(_ context.Context, file File, to string) error {
	if err := os.MkdirAll(path.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(file.Path, to)
}

func (local) remove(_ context.Context, file File) error { return os.Remove(file.Path) }

func (local) close() {}
