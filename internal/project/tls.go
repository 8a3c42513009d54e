package project

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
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
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(certificates) {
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
