package database

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/decant-etl/decant/internal/base/message"
)

// connectSQLServer encrypts and checks the server, unless the URL says otherwise. By itself the driver would send rows in clear, and the login to anyone.
func connectSQLServer(db *DB) (*sql.DB, error) {
	address := *db.address
	config, err := msdsn.Parse(address.String())
	if _, said := config.Parameters[msdsn.Encrypt]; err == nil && !said {
		address.RawQuery += "&encrypt=true"
		config, err = msdsn.Parse(address.String())
	}
	if err != nil {
		return nil, err
	}
	own, err := db.project.TLS(db.name)
	if err != nil {
		return nil, err
	}
	if secure, settings := config.TLSConfig, db.project.Connections[db.name]; secure != nil {
		secure.RootCAs, secure.Certificates = cmp.Or(own.RootCAs, secure.RootCAs), own.Certificates
		secure.CipherSuites, secure.MinVersion = own.CipherSuites, cmp.Or(secure.MinVersion, own.MinVersion)
		if len(settings.HostKey) > 0 || settings.CAFile != "" || !secure.InsecureSkipVerify {
			secure.InsecureSkipVerify, secure.VerifyConnection = true, certificateCheck(secure.ServerName, secure.RootCAs, settings.HostKey)
		}
	}
	return sql.OpenDB(mssql.NewConnectorConfig(config)), nil
}

// certificateCheck takes the place of the usual one, so that it can go by fingerprints and name the one that it has seen.
func certificateCheck(host string, roots *x509.CertPool, fingerprints []string) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		certificate := state.PeerCertificates[0]
		shown := fmt.Sprintf("SHA256:%X", sha256.Sum256(certificate.Raw))
		switch {
		case slices.ContainsFunc(fingerprints, func(known string) bool { return bareFingerprint(known) == bareFingerprint(shown) }):
			return nil
		case len(fingerprints) > 0:
			return message.Error("database.certificate_changed", "fingerprint", shown)
		}
		// The state has the name of a server that the first one has sent us on to, but no IP address.
		options := x509.VerifyOptions{DNSName: cmp.Or(state.ServerName, host), Roots: roots, Intermediates: x509.NewCertPool()}
		for _, issuer := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(issuer)
		}
		if _, err := certificate.Verify(options); err != nil {
			return message.Error("database.certificate_unknown", "cause", err, "fingerprint", shown)
		}
		return nil
	}
}

func bareFingerprint(text string) string {
	return strings.NewReplacer("SHA256", "", ":", "", " ", "").Replace(strings.ToUpper(text))
}
