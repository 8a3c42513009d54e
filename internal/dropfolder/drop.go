// Package dropfolder finds, fetches and takes away the files that senders leave in a folder,
// on this machine or on an FTP, SFTP or S3 server.
package dropfolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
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

// Drop is a feed's folder. It connects when it must, and is for one goroutine.
type Drop struct {
	project *project.Project
	source  *project.Source
	folder  folder
}

// Of gives the drop that a source names.
func Of(p *project.Project, source *project.Source) *Drop { return &Drop{project: p, source: source} }

// Here is a source's drop as if it lay on this machine, for the files that a person names.
func Here(p *project.Project, source *project.Source) *Drop {
	here := *source
	here.Connection = ""
	return Of(p, &here)
}

// Remote tells whether the files must be downloaded.
func (d *Drop) Remote() bool { return d.source.Connection != "" }

// Connected is false before the first use, and when the last try to connect failed.
func (d *Drop) Connected() bool { return d.folder != nil }

// Close ends the connection, if there is one.
func (d *Drop) Close() {
	if d.folder != nil {
		d.folder.close()
		d.folder = nil
	}
}

func (d *Drop) dial(ctx context.Context) (folder, error) {
	name := d.source.Connection
	if name == "" {
		return local{}, nil
	}
	address, err := d.project.Address(name)
	if err != nil {
		return nil, err
	}
	if dialers[address.Scheme] == nil {
		return nil, project.UsageError(fmt.Sprintf("connection %q has no files: its url starts with none of ftp://, ftps://, sftp:// and s3://", name))
	}
	connected, err := dialers[address.Scheme](ctx, d.project, name, address)
	if err != nil {
		return nil, fmt.Errorf("connect to %q: %w", name, err)
	}
	return connected, nil
}

// with tries work again on a new connection if it fails on an old one, since servers hang up during a long load.
func (d *Drop) with(ctx context.Context, work func(folder) error) (err error) {
	if d.folder != nil {
		if err := work(d.folder); err == nil || errors.Is(err, fs.ErrNotExist) {
			return err
		}
		d.Close()
	}
	if d.folder, err = d.dial(ctx); err != nil {
		return err
	}
	return work(d.folder)
}

func (d *Drop) stat(ctx context.Context, name string) (file File, err error) {
	err = d.with(ctx, func(f folder) (err error) {
		file, err = f.stat(ctx, name)
		return err
	})
	return file, err
}

// Name is what the register and people call the file at a path.
func (d *Drop) Name(name string) string {
	if d.Remote() {
		name = d.source.Connection + ":" + name
	}
	return strings.ToValidUTF8(strings.TrimPrefix(name, d.project.Dir+"/"), "?")
}

// resolve turns a path in the feed's file into a File's.
func (d *Drop) resolve(name string) string {
	if !d.Remote() {
		return path.Clean(d.project.Path(name))
	}
	return path.Join(".", name)
}

// Probe connects, and counts the files at the top of a connection's folder.
func Probe(ctx context.Context, p *project.Project, connection string) (string, error) {
	d := Of(p, &project.Source{TableSource: project.TableSource{Connection: connection}})
	defer d.Close()
	var files []File
	err := d.with(ctx, func(f folder) (err error) {
		files, err = f.list(ctx, ".", "*")
		return err
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("the connection's folder has %d file(s) at its top", len(files)), nil
}

// walk lists a server's folder, and those below it that the pattern can reach.
func walk(base, pattern string, read func(dir string) (files []File, folders []string, err error)) ([]File, error) {
	const deepest = 32 // ends a circle of links
	var descend func(dir string, depth int) ([]File, error)
	descend = func(dir string, depth int) ([]File, error) {
		files, folders, err := read(dir)
		if err != nil || !reaches(pattern, depth+1) {
			return files, err
		} else if depth == deepest {
			return nil, fmt.Errorf("%s lies more than %d folders deep", dir, deepest)
		}
		for _, name := range slices.DeleteFunc(folders, func(name string) bool { return !mayHold(pattern, depth, name) }) {
			more, err := descend(path.Join(dir, name), depth+1)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			files = append(files, more...)
		}
		return files, nil
	}
	return descend(base, 0)
}

// reaches tells whether a pattern can match so many folders down.
func reaches(pattern string, depth int) bool {
	return strings.Contains(pattern, "**") || strings.Count(pattern, "/") >= depth
}

// mayHold tells whether a folder at some depth is worth listing. One that is not may well be closed to us.
func mayHold(pattern string, depth int, name string) bool {
	if strings.HasPrefix(name, ".") {
		return false
	}
	return strings.Contains(pattern, "**") || strings.Contains(pattern, "{") || matches(strings.Split(pattern, "/")[depth], name)
}
