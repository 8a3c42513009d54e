package project

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/internal/base/message"
)

// Connection names a server, or a database file, that sources read from.
type Connection struct {
	// URL may hold ${VARIABLE}s, which are filled in only when the connection is used.
	URL          string `yaml:"url"`
	PasswordFile string `yaml:"password_file"`
	// Headers go with each HTTP request, and may hold ${VARIABLE}s.
	Headers map[string]string `yaml:"headers"`
	// CAFile has the certificates that the server's is checked against, in place of the machine's.
	CAFile string `yaml:"ca_file"`
	// CertFile and KeyFile are the client's own certificate, for a server that asks for one.
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
	// OldCiphers allows what a server may need that has no current TLS.
	OldCiphers bool `yaml:"old_ciphers"`
	// HostKey has the fingerprints by which an SFTP server or a SQL Server is known. KnownHosts names a file of the former's.
	HostKey    []string `yaml:"host_key"`
	KnownHosts string   `yaml:"known_hosts"`
	// IdentityFile is the private key that logs in to an SFTP server.
	IdentityFile string `yaml:"identity_file"`
}

var (
	variable = regexp.MustCompile(`\$\{(\w+)\}`)
	// passwordInURL has groups for the text before a password, the password, and the rest.
	passwordInURL = regexp.MustCompile(`^(\w+://[^:/]*:)(.+)(@[^@]*)$`)
)

func (p *Project) checkConnections(d *document) {
	for _, name := range p.ConnectionNames() {
		path := "connections." + name
		d.checkName(path, "noun.connection", name)
		address := p.Connections[name].URL
		if address == "" {
			d.fail(path, "connection.url_missing", "connection", name)
		}
		if parts := passwordInURL.FindStringSubmatch(address); parts != nil && !variable.MatchString(parts[2]) {
			p.warn(d.at(path), "connection.password_in_file", "connection", name)
		}
		p.checkTrust(d.at(path), name)
	}
}

// ConnectionNames lists the connections in order.
func (p *Project) ConnectionNames() []string { return slices.Sorted(maps.Keys(p.Connections)) }

// Address is a connection's URL with its variables and its password filled in. No error quotes any of it.
// A database file, as in sqlite:FILE, has its absolute path in Path.
func (p *Project) Address(name string) (*url.URL, error) {
	connection, known := p.Connections[name]
	if !known {
		return nil, AsUsage(UnknownName("noun.connection", name, p.ConnectionNames()))
	}
	var unset error
	expand := func(text string) string { return fillVariables(name, text, &unset) }
	text := expand(connection.URL)
	// A password that comes from a variable is taken as it is, whatever characters it has.
	if parts := passwordInURL.FindStringSubmatch(connection.URL); parts != nil && variable.MatchString(parts[2]) {
		text = expand(parts[1]) + url.UserPassword("", expand(parts[2])).String()[1:] + expand(parts[3])
	}
	if unset != nil {
		return nil, unset
	}
	if scheme, file, _ := strings.Cut(text, ":"); scheme == "sqlite" || scheme == "access" {
		return &url.URL{Scheme: scheme, Path: p.Path(strings.TrimPrefix(file, "//"))}, nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme == "" || address.Opaque != "" || strings.Contains(address.Path+address.Fragment, "@") {
		return nil, Usage("connection.url_invalid", "connection", name)
	}
	if connection.PasswordFile != "" {
		password, err := os.ReadFile(p.Path(connection.PasswordFile))
		if err == nil {
			password, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), password)
		}
		if err != nil {
			return nil, message.Error("connection.password_unreadable", "connection", name, "file", connection.PasswordFile, "cause", errors.Unwrap(err))
		}
		address.User = url.UserPassword(address.User.Username(), strings.TrimRight(string(password), "\r\n"))
	}
	return address, nil
}

// fillVariables notes the first variable of a connection that is not set.
func fillVariables(connection, text string, unset *error) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		value, set := os.LookupEnv(variable.FindStringSubmatch(reference)[1])
		if !set && *unset == nil {
			*unset = Usage("connection.variable_unset", "connection", connection, "variable", reference)
		}
		return value
	})
}

// Headers are a connection's, with their variables filled in.
func (p *Project) Headers(name string) (headers http.Header, unset error) {
	headers = http.Header{}
	for header, value := range p.Connections[name].Headers {
		headers.Set(header, strings.TrimSpace(fillVariables(name, value, &unset)))
	}
	return headers, unset
}
