package project

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"
	"regexp"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// TLS has a connection's certificates. The server is always verified.
func (p *Project) TLS(name string) (*tls.Config, error) {
	connection, config := p.Connections[name], &tls.Config{MinVersion: tls.VersionTLS12}
	if connection.OldCiphers {
		config.MinVersion = tls.VersionTLS10
		for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
			if !strings.Contains(suite.Name, "RC4") {
				config.CipherSuites = append(config.CipherSuites, suite.ID)
			}
		}
	}
	if connection.CAFile != "" {
		if config.RootCAs = p.authorities(connection); config.RootCAs == nil {
			return nil, Usage("connection.ca_file_invalid", "connection", name, "file", connection.CAFile)
		}
	}
	if connection.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(p.Path(connection.CertFile), p.Path(cmp.Or(connection.KeyFile, connection.CertFile)))
		if err != nil {
			return nil, Usage("connection.certificate_invalid", "connection", name, "cause", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// authorities reads a connection's `ca_file` as PEM, or as the binary DER that Windows exports. It is nil if that has no certificate.
func (p *Project) authorities(connection Connection) *x509.CertPool {
	content, err := os.ReadFile(p.Path(connection.CAFile))
	pool := x509.NewCertPool()
	binary, _ := x509.ParseCertificates(content) // PEM gives none
	for _, certificate := range binary {
		pool.AddCert(certificate)
	}
	if err != nil || len(binary) == 0 && !pool.AppendCertsFromPEM(content) {
		return nil
	}
	return pool
}

// fingerprint matches a SHA-256 in base64 or in hex, which may be grouped.
var fingerprint = regexp.MustCompile(`^[\w+/=: ]{43,}$`)

// checkTrust only warns, since a project may be checked on a machine that lacks its certificates.
func (p *Project) checkTrust(at Position, name string) {
	connection := p.Connections[name]
	if connection.CAFile != "" && p.authorities(connection) == nil {
		p.warn(at, "connection.ca_file_invalid", "connection", name, "file", connection.CAFile)
	}
	for _, key := range connection.HostKey {
		if !fingerprint.MatchString(key) && !variable.MatchString(key) {
			p.warn(at, "connection.host_key_invalid", "connection", name, "text", key)
		}
	}
}

// ExplainTLS points to ca_file if a server's certificate is not trusted. It goes by the text, since some clients keep no more of the error.
func ExplainTLS(err error) error {
	if err != nil && strings.Contains(err.Error(), "certificate signed by unknown authority") {
		return message.Error("connection.authority_unknown", "cause", err)
	}
	return err
}
