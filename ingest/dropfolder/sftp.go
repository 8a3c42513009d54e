package dropfolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

type sftpFolder struct {
	tunnel *ssh.Client
	client *sftp.Client
	root   string
}

func dialSFTP(ctx context.Context, p *project.Project, connection string, address *url.URL) (folder, error) {
	if address.RawQuery != "" {
		return nil, message.Error("drop.sftp_options")
	}
	host, config := hostOf(address, "22"), &ssh.ClientConfig{User: address.User.Username()}
	var err error
	if config.Auth, err = credentials(p, p.Connections[connection].IdentityFile, address.User); err != nil {
		return nil, err
	}
	if config.HostKeyCallback, config.HostKeyAlgorithms, err = hostCheck(p, connection, host); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, host)
	if err != nil {
		return nil, err
	}
	secured, channels, requests, err := ssh.NewClientConn(conn, host, config)
	if err != nil {
		return nil, err
	}
	f := sftpFolder{tunnel: ssh.NewClient(secured, channels, requests), root: rootOf(address)}
	if f.client, err = sftp.NewClient(f.tunnel); err == nil {
		if _, err = f.client.Stat(f.root); err != nil {
			err = fmt.Errorf("%s: %w", f.root, err)
		}
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// credentials takes the URL's password as the passphrase of a key that has one.
func credentials(p *project.Project, identityFile string, user *url.Userinfo) ([]ssh.AuthMethod, error) {
	password, given := user.Password()
	var methods []ssh.AuthMethod
	if identityFile != "" {
		text, err := os.ReadFile(p.Path(identityFile))
		if err != nil {
			return nil, err
		}
		key, err := ssh.ParsePrivateKey(text)
		if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked && given {
			key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(password))
			given = false
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", identityFile, err)
		}
		methods = append(methods, ssh.PublicKeys(key))
	}
	if given {
		methods = append(methods, ssh.Password(password), ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{password}, len(questions)), nil
		}))
	}
	return methods, nil
}

func (f sftpFolder) at(name string) string { return path.Join(f.root, name) }

func (f sftpFolder) list(ctx context.Context, base, pattern string) ([]File, error) {
	return walk(base, pattern, func(dir string) (files []File, folders []string, err error) {
		entries, err := f.client.ReadDirContext(ctx, f.at(dir))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", dir, err)
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if entry.Mode()&fs.ModeSymlink != 0 {
				if entry, err = f.client.Stat(f.at(name)); errors.Is(err, fs.ErrNotExist) {
					continue
				} else if err != nil {
					return nil, nil, fmt.Errorf("%s: %w", name, err)
				}
			}
			if entry.IsDir() {
				folders = append(folders, path.Base(name))
			} else if entry.Mode().IsRegular() {
				files = append(files, onServer(name, entry.Size(), entry.ModTime()))
			}
		}
		return files, folders, nil
	})
}

func (f sftpFolder) stat(_ context.Context, name string) (File, error) {
	info, err := f.client.Stat(f.at(name))
	if err != nil {
		return File{}, err
	}
	return onServer(name, info.Size(), info.ModTime()), nil
}

func (f sftpFolder) open(_ context.Context, file File, from int64) (io.ReadCloser, error) {
	opened, err := f.client.Open(f.at(file.Path))
	if err != nil {
		return nil, err
	}
	return seek(opened, from)
}

func (f sftpFolder) move(_ context.Context, file File, to string) error {
	if err := f.client.MkdirAll(f.at(path.Dir(to))); err != nil {
		return err
	}
	return f.client.Rename(f.at(file.Path), f.at(to))
}

func (f sftpFolder) remove(_ context.Context, file File) error {
	return f.client.Remove(f.at(file.Path))
}

func (f sftpFolder) close() { _ = f.tunnel.Close() }

func (f sftpFolder) put(name string, content io.Reader) error {
	whole, partial := f.at(name), f.at(name)+".partial"
	if err := f.client.MkdirAll(path.Dir(whole)); err != nil {
		return err
	}
	file, err := f.client.Create(partial)
	if err != nil {
		return err
	}
	_, err = file.ReadFromWithConcurrency(content, 0)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// SFTP's own rename does not replace a file.
	if err := f.client.Remove(whole); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.client.Rename(partial, whole)
}
