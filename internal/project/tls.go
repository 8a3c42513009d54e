package project

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"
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
		certificates, err := os.ReadFile(p.Path(connection.CAFile))
		if config.RootCAs = x509.NewCertPool(); err != nil || !addCertificates(config.RootCAs, certificates) {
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

// addCertificates takes PEM, or the binary DER that Windows exports.
func addCertificates(pool *x509.CertPool, content []byte) bool {
	binary, _ := x509.ParseCertificates(content) // PEM gives none
	for _, certificate := range binary {
		pool.AddCert(certificate)
	}
	return len(binary) > 0 || pool.AppendCertsFromPEM(content)
}

// ExplainTLS points to ca_file if a server's certificate is not trusted. It goes by the text, since some clients keep no more of the error.
func ExplainTLS(err error) error {
	if err != nil && strings.Contains(err.Error(), "certificate signed by unknown authority") {
		return message.Error("connection.authority_unknown", "cause", err)
	}
	return err
}
