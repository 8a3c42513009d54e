// Package dropfolder finds, fetches and takes away the files that senders leave in a folder,
// on this machine or on an FTP, SFTP or S3 server.
package dropfolder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Drop is a feed's folder. It connects when it must, and is for one goroutine.
type Drop struct {
	project *project.Project
	source  *project.Source
	folder  folder
}

// Of gives the drop that a source names.
func Of(p *project.Project, source *project.Source) *Drop { return &Drop{project: p, source: source} }

// onConnection is a connection's own folder, which no feed names.
func onConnection(p *project.Project, connection string) *Drop {
	return Of(p, &project.Source{TableSource: project.TableSource{Connection: connection}})
}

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
		return nil, project.Usage("drop.not_a_file_connection", "connection", name)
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

func (d *Drop) list(ctx context.Context, base, pattern string) (files []File, err error) {
	err = d.with(ctx, func(f folder) (err error) {
		files, err = f.list(ctx, base, pattern)
		return err
	})
	return files, err
}

// absent tells whether an error is of a path that is not there. It believes only a connection that stands,
// since what is absent before that may be a key or a list of hosts.
func (d *Drop) absent(err error) bool { return d.Connected() && errors.Is(err, fs.ErrNotExist) }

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
	d := onConnection(p, connection)
	defer d.Close()
	files, err := d.list(ctx, ".", "*")
	if err != nil {
		return "", err
	}
	return message.Text("drop.files_at_top", "count", len(files)), nil
}
