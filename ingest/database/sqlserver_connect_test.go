package database

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/decant-etl/decant/internal/project"
)

// prelogin carries a TLS handshake in the packets of SQL Server's protocol.
type prelogin struct {
	net.Conn
	rest bytes.Buffer
}

func (p *prelogin) Read(into []byte) (int, error) {
	if head := make([]byte, 8); p.rest.Len() == 0 {
		if _, err := io.ReadFull(p.Conn, head); err != nil {
			return 0, err
		}
		_, _ = io.CopyN(&p.rest, p.Conn, int64(binary.BigEndian.Uint16(head[2:]))-8)
	}
	return p.rest.Read(into)
}

func (p *prelogin) Write(body []byte) (int, error) {
	_, err := p.Conn.Write(slices.Concat([]byte{4, 1}, binary.BigEndian.AppendUint16(nil, uint16(8+len(body))), []byte{0, 0, 1, 0}, body))
	return len(body), err
}

// fallbackCertificate is like the one that SQL Server makes at its start, with a short key and a negative serial number.
func fallbackCertificate(t *testing.T) tls.Certificate {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(0x7abbccdd), Subject: pkix.Name{CommonName: "SSL_Self_Signed_Fallback"}}
	made, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	return tls.Certificate{Certificate: [][]byte{bytes.Replace(made, []byte("\x7a\xbb\xcc\xdd"), []byte("\xfa\xbb\xcc\xdd"), 1)}, PrivateKey: key}
}

func TestTheLoginGoesOnlyToASQLServerThatIsTrusted(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	issued, fallback, authority := lender.TLS.Certificates[0], fallbackCertificate(t), filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issued.Certificate[0]}), 0o600))
	fingerprint := fmt.Sprintf("SHA256:%X", sha256.Sum256(fallback.Certificate[0]))
	advice := `host_key: ["` + fingerprint + `"]`
	for name, c := range map[string]struct {
		shown            tls.Certificate
		options, refusal string
		connection       project.Connection
	}{
		"by default":     {shown: fallback, refusal: advice},
		"pinned":         {shown: fallback, connection: project.Connection{HostKey: []string{"other", strings.ToLower(fingerprint)}}},
		"made anew":      {shown: fallback, options: "&trustservercertificate=true", connection: project.Connection{HostKey: []string{"SHA256:00"}}, refusal: advice},
		"unchecked":      {shown: fallback, options: "&TrustServerCertificate=true"},
		"not its issuer": {shown: fallback, options: "&trustservercertificate=true", connection: project.Connection{CAFile: authority}, refusal: advice},
		"issued":         {shown: issued, connection: project.Connection{CAFile: authority}},
		"unknown issuer": {shown: issued, refusal: "unknown authority"},
		"another's name": {shown: issued, options: "&hostnameincertificate=db.invalid", connection: project.Connection{CAFile: authority}, refusal: "not db.invalid"},
	} {
		var encryptsAll, trusted atomic.Bool
		c.connection.URL = "sqlserver://sa:secret@" + serving(t, func(conn net.Conn) {
			const encryption, on = 1, 1
			packets, asked := &prelogin{Conn: conn}, make([]byte, 4096)
			_, _ = packets.Read(asked)
			encryptsAll.Store(asked[5] == encryption && asked[binary.BigEndian.Uint16(asked[6:])] == on)
			_, _ = packets.Write([]byte{encryption, 0, 6, 0, 1, 0xff, on})
			trusted.Store(tls.Server(packets, &tls.Config{Certificates: []tls.Certificate{c.shown}, MaxVersion: tls.VersionTLS12}).HandshakeContext(t.Context()) == nil)
		}) + "?database=core" + c.options
		_, err := Open(t.Context(), &project.Project{Connections: map[string]project.Connection{"core": c.connection}}, "core")
		if !encryptsAll.Load() || trusted.Load() != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: all is encrypted: %v; the server is trusted: %v; %v", name, encryptsAll.Load(), trusted.Load(), err)
		}
	}
}
