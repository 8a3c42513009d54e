package dropfolder

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// File is what a folder has under a path.
type File struct {
	// Path is absolute on this machine, and relative to the connection's folder on a server.
	Path     string
	Size     int64
	Modified time.Time
	// Stamp changes when the file does, as far as its place can tell.
	Stamp string
	// coarse is set when Stamp misses a change within the second of Modified.
	coarse bool
}

// Steady tells whether any further change to a file that was listed at this time will show in its stamp.
func (f File) Steady(listed time.Time) bool {
	return !f.coarse || listed.Sub(f.Modified).Abs() > 2*time.Second
}

// onServer is a file of which only the size and the second of its last change are known.
func onServer(name string, size int64, modified time.Time) File {
	return File{Path: name, Size: size, Modified: modified, Stamp: fmt.Sprintf("%d/%d", size, modified.Unix()), coarse: true}
}

// folder is one connection to a place. What is absent gives fs.ErrNotExist.
type folder interface {
	// list has at least the files under base that match the pattern. A server adds those beside them.
	list(ctx context.Context, base, pattern string) ([]File, error)
	stat(ctx context.Context, name string) (File, error)
	open(ctx context.Context, file File, from int64) (io.ReadCloser, error)
	// move makes the folder that it needs.
	move(ctx context.Context, file File, to string) error
	remove(ctx context.Context, file File) error
	close()
}

// dialers registers each kind of server under the scheme of its URL. A connection ends with ctx.
var dialers = map[string]func(ctx context.Context, p *project.Project, connection string, address *url.URL) (folder, error){
	"ftp":  dialFTP,
	"ftps": dialFTP,
	"sftp": dialSFTP,
	"s3":   dialS3,
}
