package main

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/decant-etl/decant/internal/objectstore"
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
	p.must(err)
	t.Cleanup(server.Stop)
	p.dir = filepath.Join(server.Dir, "files")
	p.url, err = url.Parse(server.URL)
	p.must(err)
	switch p.url.Scheme {
	case "s3":
		p.bucket, err = objectstore.Open(p.url, nil)
		p.must(err)
	case "sftp":
		p.keys = fmt.Sprintf("identity_file: %s/client, host_key: %q", server.Dir, ssh.FingerprintSHA256(p.hostKey))
	case "ftps":
		p.keys = "ca_file: " + server.Dir + "/server.pem"
	}
	return p
}

func (p *place) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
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
		p.must(err)
		return
	}
	path := filepath.Join(p.dir, name)
	p.clock = p.clock.Add(time.Second)
	p.must(os.MkdirAll(filepath.Dir(path), 0o755))
	p.must(os.WriteFile(path, []byte(text), 0o644))
	p.must(os.Chtimes(path, p.clock, p.clock))
}

// holds demands the names of all files under a folder.
func (p *place) holds(folder string, want ...string) {
	p.t.Helper()
	var names []string
	if p.bucket != nil {
		for object, err := range p.bucket.List(p.t.Context(), folder+"/") {
			p.must(err)
			names = append(names, strings.TrimPrefix(object.Key, folder+"/"))
		}
	} else {
		p.must(fs.WalkDir(os.DirFS(filepath.Join(p.dir, folder)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		}))
	}
	if slices.Sort(names); !slices.Equal(names, want) {
		p.t.Fatalf("%s has %q, want %q", folder, names, want)
	}
}

// line stands between Decant and a server, and breaks once the server has sent more than its budget of bytes.
type line struct {
	t      *testing.T
	budget atomic.Int64
}

func (p *place) overLine() *line {
	l := &line{t: p.t}
	p.url.Host = "127.0.0.1:" + l.relay(p.url.Port())
	return l
}

// passivePort is how an FTP server names the port of a transfer, which must go over the line too.
var passivePort = regexp.MustCompile(`^229 .*\|\|\|(\d+)\|`)

func (l *line) relay(to string) (port string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		l.t.Error(err)
		return ""
	}
	l.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.carry(client, to)
		}
	}()
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return port
}

func (l *line) carry(client net.Conn, to string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", "127.0.0.1:"+to)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = server.Read(buffer)
		text := string(buffer[:n])
		// FTP's word that a transfer starts can be overtaken by the transfer.
		if l.budget.Add(int64(-n)) < 0 && !strings.HasPrefix(text, "150 ") {
			return
		}
		if found := passivePort.FindStringSubmatch(text); found != nil {
			text = strings.Replace(text, "|"+found[1], "|"+l.relay(found[1]), 1)
		}
		_, _ = io.WriteString(client, text)
	}
}
