package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// place is where a sender leaves files: a folder, which a server may serve, or a bucket.
type place struct {
	t *testing.T
	// url is nil on this machine, and keys has what else the connection needs.
	url     *url.URL
	keys    string
	dir     string
	bucket  *objectstore.Store
	hostKey ssh.PublicKey
	// clock dates each file later than the last, and long enough ago to be steady.
	clock time.Time
}

func newPlace(t *testing.T, kind string) *place {
	t.Helper()
	p := &place{t: t, dir: t.TempDir(), clock: time.Now().Add(-time.Hour)}
	var server *servers.Daemon
	var err error
	switch kind {
	case "local":
		return p
	case "s3":
		server, err = servers.SeaweedFS(t.Context())
	case "sftp":
		server, p.hostKey, err = servers.OpenSSH(t.Context())
	default:
		server, err = servers.Vsftpd(t.Context(), map[string]string{"ftp": servers.PlainFTP, "ftps": servers.ExplicitTLS, "implicit": servers.ImplicitTLS}[kind])
	}
	must(t, err)
	t.Cleanup(server.Stop)
	p.dir = filepath.Join(server.Dir, "files")
	p.url, err = url.Parse(server.URL)
	must(t, err)
	switch p.url.Scheme {
	case "s3":
		p.bucket, err = objectstore.Open(p.url, nil)
		must(t, err)
	case "sftp":
		p.keys = fmt.Sprintf("identity_file: %s/client, host_key: %q", server.Dir, ssh.FingerprintSHA256(p.hostKey))
	case "ftps":
		p.keys = "ca_file: " + server.Dir + "/server.pem"
	}
	return p
}

func (p *place) connection() files {
	return files{"decant.yaml": fmt.Sprintf("connections: {partner: {url: %q, %s}}", p.url, p.keys)}
}

// operator has a project whose feed f has these keys under `source`, in which $ stands for the place's folder.
func (p *place) operator(source, more string) *operator {
	p.t.Helper()
	project, folder := files{}, p.dir+"/"
	if p.url != nil {
		project, folder, source = p.connection(), "", "connection: partner, "+source
	}
	project["feeds/f.yaml"] = "source: {" + strings.ReplaceAll(source, "$", folder) + "}\n" +
		"columns: [{name: id, type: int}, {name: amount, type: decimal, scale: 2}]\n" + more
	return newOperator(p.t, project)
}

func (p *place) put(name, text string) {
	p.t.Helper()
	if p.bucket != nil {
		_, err := p.bucket.Put(p.t.Context(), name, strings.NewReader(text), int64(len(text)))
		must(p.t, err)
		return
	}
	path := filepath.Join(p.dir, name)
	p.clock = p.clock.Add(time.Second)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(path, []byte(text), 0o644))
	must(p.t, os.Chtimes(path, p.clock, p.clock))
}

// holds demands the names of all files under a folder.
func (p *place) holds(folder string, want ...string) {
	p.t.Helper()
	var names []string
	if p.bucket != nil {
		for object, err := range p.bucket.List(p.t.Context(), folder+"/") {
			must(p.t, err)
			names = append(names, strings.TrimPrefix(object.Key, folder+"/"))
		}
	} else {
		must(p.t, fs.WalkDir(os.DirFS(filepath.Join(p.dir, folder)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		}))
	}
	slices.Sort(names)
	if !slices.Equal(names, want) {
		p.t.Fatalf("%s has %q, want %q", folder, names, want)
	}
}

const (
	sums     = "id,amount\n"
	everyID  = "SELECT id FROM f ORDER BY id"
	outcomes = "status loaded"
)
