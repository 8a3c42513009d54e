package dropfolder

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/textproto"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/jlaffaye/ftp"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// ftpFolder is a session in passive mode, whose working folder is the connection's.
type ftpFolder struct{ session *ftp.ServerConn }

func dialFTP(ctx context.Context, p *project.Project, connection string, address *url.URL) (folder, error) {
	implicit := address.Scheme == "ftps" && address.RawQuery == "tls=implicit"
	if address.RawQuery != "" && !implicit {
		return nil, message.Error("drop.ftp_option_unknown")
	}
	var trust *tls.Config
	var options []ftp.DialOption
	port := "21"
	if address.Scheme == "ftps" {
		var err error
		if trust, err = p.TLS(connection); err != nil {
			return nil, err
		}
		// Servers demand that a data connection resumes the session of the control connection.
		trust.ServerName, trust.ClientSessionCache = address.Hostname(), tls.NewLRUClientSessionCache(1)
		options = append(options, ftp.DialWithExplicitTLS(trust))
		if implicit {
			options, port = []ftp.DialOption{ftp.DialWithTLS(trust)}, "990"
		}
	}
	// The library starts TLS on an explicit control connection, and leaves all others to its dialler.
	plain := !implicit
	session, err := ftp.Dial(hostOf(address, port), append(options, ftp.DialWithDialFunc(func(_, to string) (net.Conn, error) {
		conn, err := connect(ctx, to)
		if err == nil && !plain {
			conn = tls.Client(conn, trust)
		}
		plain = trust == nil
		return conn, err
	}))...)
	if err != nil {
		return nil, err
	}
	password, _ := address.User.Password()
	if err = session.Login(cmp.Or(address.User.Username(), "anonymous"), password); err == nil && rootOf(address) != "." {
		err = session.ChangeDir(rootOf(address))
	}
	if err != nil {
		_ = session.Quit()
		return nil, err
	}
	return ftpFolder{session}, nil
}

func refused(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && (reply.Code == ftp.StatusFileUnavailable || reply.Code == ftp.StatusFileActionIgnored)
}

// absence tells what is absent from what is forbidden, which FTP answers alike, by listing the folder above.
func (f ftpFolder) absence(name string, err error) error {
	if !refused(err) || name == "." {
		return err
	}
	entries, above := f.session.List(path.Dir(name))
	if above == nil && !slices.ContainsFunc(entries, func(e *ftp.Entry) bool { return e.Name == path.Base(name) }) ||
		errors.Is(f.absence(path.Dir(name), above), fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return err
}

func (f ftpFolder) list(_ context.Context, base, pattern string) ([]File, error) {
	return walk(base, pattern, func(dir string) (files []File, folders []string, err error) {
		entries, err := f.session.List(dir)
		if err != nil {
			return nil, nil, f.absence(dir, err)
		}
		for _, entry := range entries {
			file := onServer(path.Join(dir, path.Base(entry.Name)), int64(entry.Size), entry.Time)
			if entry.Type == ftp.EntryTypeFolder {
				folders = append(folders, path.Base(entry.Name))
				continue
			}
			// An old-style listing has only the minute, in an unknown zone.
			if !f.session.IsTimePreciseInList() || entry.Type == ftp.EntryTypeLink {
				exact, err := f.describe(file.Path)
				if err == nil {
					file = exact
				} else if !refused(err) {
					return nil, nil, err
				}
			}
			files = append(files, file)
		}
		return files, folders, nil
	})
}

func (f ftpFolder) describe(name string) (File, error) {
	if !f.session.IsGetTimeSupported() {
		return File{}, message.Error("drop.mdtm_missing")
	}
	size, err := f.session.FileSize(name)
	var modified time.Time
	if err == nil {
		modified, err = f.session.GetTime(name)
	}
	return onServer(name, size, modified), err
}

func (f ftpFolder) stat(_ context.Context, name string) (File, error) {
	file, err := f.describe(name)
	return file, f.absence(name, err)
}

func (f ftpFolder) open(_ context.Context, file File, from int64) (io.ReadCloser, error) {
	body, err := f.session.RetrFrom(file.Path, uint64(from))
	if err != nil {
		return nil, f.absence(file.Path, err)
	}
	return body, nil
}

func (f ftpFolder) makeFolderOf(name string) {
	dir := "."
	for step := range strings.SplitSeq(path.Dir(name), "/") {
		dir = path.Join(dir, step)
		_ = f.session.MakeDir(dir) // refused if it is there; if it is not, the next command fails
	}
}

func (f ftpFolder) move(_ context.Context, file File, to string) error {
	f.makeFolderOf(to)
	return f.session.Rename(file.Path, to)
}

func (f ftpFolder) put(name string, content io.Reader) error {
	f.makeFolderOf(name)
	if err := f.session.Stor(name+".partial", content); err != nil {
		return err
	}
	_ = f.session.Delete(name) // some servers rename over no file; refused if there is none
	return f.session.Rename(name+".partial", name)
}

func (f ftpFolder) remove(_ context.Context, file File) error { return f.session.Delete(file.Path) }

func (f ftpFolder) close() { _ = f.session.Quit() }
