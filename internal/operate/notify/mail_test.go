package notify

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/decant-etl/decant/internal/project"
)

type mailbox struct{ letters atomic.Int32 }

func (m *mailbox) NewSession(*smtp.Conn) (smtp.Session, error) { return m, nil }
func (*mailbox) Reset()                                        {}
func (*mailbox) Logout() error                                 { return nil }
func (*mailbox) Mail(string, *smtp.MailOptions) error          { return nil }
func (*mailbox) Rcpt(string, *smtp.RcptOptions) error          { return nil }
func (m *mailbox) Data(io.Reader) error {
	m.letters.Add(1)
	return nil
}

func TestOldCiphersAreUsedOnlyOnRequest(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, old := range map[string]*tls.Config{
		"smtps with RSA key exchange": {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}},
		"smtp with 3DES":              {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA}},
		"smtp with TLS 1.0":           {MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10},
	} {
		t.Run(name, func(t *testing.T) {
			listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			box, scheme := &mailbox{}, strings.Fields(name)[0]
			server := smtp.NewServer(box)
			old.Certificates, server.TLSConfig, server.ErrorLog = lender.TLS.Certificates, old, log.New(io.Discard, "", 0)
			if scheme == "smtps" {
				listener = tls.NewListener(listener, old)
			}
			go func() { _ = server.Serve(listener) }()
			defer func() { _ = server.Close() }()
			send := func(c project.Connection) string {
				c.URL = scheme + "://" + listener.Addr().String()
				p := &project.Project{Connections: map[string]project.Connection{"mail": c}}
				p.Zone = time.UTC
				return fmt.Sprint(Send(t.Context(), p, project.Channel{Connection: "mail", To: []string{"ops@example.com"}, From: "decant@example.com"}, Message{}, time.Now()))
			}
			if got := send(project.Connection{CAFile: authority}); !strings.Contains(got, "`old_ciphers: true`") {
				t.Errorf("without the key: %s", got)
			}
			if got := send(project.Connection{OldCiphers: true}); !strings.Contains(got, "unknown authority") || strings.Contains(got, "old_ciphers") {
				t.Errorf("with an unknown certificate: %s", got)
			}
			if got := send(project.Connection{CAFile: authority, OldCiphers: true}); got != "<nil>" || box.letters.Load() != 1 {
				t.Errorf("with the key: %s, and %d letters came", got, box.letters.Load())
			}
		})
	}
}
