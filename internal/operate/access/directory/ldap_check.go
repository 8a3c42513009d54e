package directory

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-ldap/ldap/v3"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// ProbeLDAP binds to one server, and makes sure that it fits the project's settings.
func ProbeLDAP(ctx context.Context, p *project.Project, connection string) (string, error) {
	l, err := dial(ctx, p, connection)
	if err != nil {
		return "", err
	}
	defer l.Close()
	missing, err := l.Check()
	if err = errors.Join(err, missing.Err()); err != nil {
		return "", err
	}
	return message.Text("login.directory_found", "groups", len(l.settings.Groups)), nil
}

// MissingGroups are mapped groups that the directory does not show.
type MissingGroups []project.Grant

// Err names the first, and is nil if there is none.
func (m MissingGroups) Err() error {
	if len(m) == 0 {
		return nil
	}
	return message.Error("login.group_missing", "dn", m[0].Group)
}

// Check fails if the settings find no account at all. That somebody is not found then says nothing of that person.
func (l *LDAP) Check() (missing MissingGroups, err error) {
	if err := l.checkAccounts(); err != nil {
		return nil, err
	}
	for _, grant := range l.settings.Groups {
		if found, err := l.finds(grant.Group, ldap.ScopeBaseObject, anyEntry); err != nil {
			return nil, err
		} else if !found {
			missing = append(missing, grant)
		}
	}
	return missing, nil
}

const anyEntry = "(objectClass=*)"

// checkAccounts narrows the search key by key, so that the first to find nothing is the one at fault.
func (l *LDAP) checkAccounts() error {
	s := l.settings
	named := s.UserFilter + "(" + s.NameAttribute + "=*)"
	for _, step := range []struct {
		scope  int
		filter string
		fault  error
	}{
		{ldap.ScopeBaseObject, anyEntry, message.Error("login.base_missing", "dn", s.BaseDN)},
		{ldap.ScopeWholeSubtree, s.UserFilter, message.Error("login.filter_matches_nobody", "filter", s.UserFilter)},
		{ldap.ScopeWholeSubtree, named, message.Error("login.attribute_unused", "name", s.NameAttribute, "key", "name_attribute")},
		{ldap.ScopeWholeSubtree, named + "(" + s.IDAttribute + "=*)", message.Error("login.attribute_unused", "name", s.IDAttribute, "key", "id_attribute")},
	} {
		if found, err := l.finds(s.BaseDN, step.scope, "(&"+step.filter+")"); err != nil {
			return err
		} else if !found {
			return step.fault
		}
	}
	return nil
}

// finds asks for one entry at most.
func (l *LDAP) finds(base string, scope int, filter string) (bool, error) {
	found, err := l.conn.Search(ldap.NewSearchRequest(base, scope, ldap.NeverDerefAliases, 1, 0, false, filter, []string{noAttributes}, nil))
	if ldap.IsErrorAnyOf(err, ldap.LDAPResultSizeLimitExceeded, ldap.LDAPResultNoSuchObject) {
		return ldap.IsErrorWithCode(err, ldap.LDAPResultSizeLimitExceeded), nil
	}
	return err == nil && len(found.Entries) > 0, err
}

// hungUp is how a server answers the wrong protocol. Package ldap keeps only the text of these errors.
var hungUp = regexp.MustCompile(`EOF|connection reset|broken pipe|channel closed|does not look like a TLS`)

// explain names the setting behind a failure to connect or to bind.
func explain(err error, address *url.URL) error {
	password, _ := address.User.Password()
	refused := ldap.IsErrorWithCode(err, ldap.LDAPResultInvalidCredentials)
	switch {
	case refused && (!utf8.ValidString(password) || strings.ContainsRune(password, 0)):
		return message.Error("login.bind_password_encoding")
	case refused:
		return message.Error("login.bind_refused", "cause", err)
	case ldap.IsErrorWithCode(err, ldap.LDAPResultInvalidDNSyntax):
		return message.Error("login.bind_dn_invalid")
	case ldap.IsErrorAnyOf(err, ldap.LDAPResultConfidentialityRequired, ldap.LDAPResultStrongAuthRequired):
		return message.Error("login.tls_required")
	case hungUp.MatchString(err.Error()) && address.Scheme == "ldap":
		return message.Error("login.port_expects_tls", "cause", err)
	case hungUp.MatchString(err.Error()):
		return message.Error("login.port_lacks_tls", "cause", err)
	}
	return project.ExplainTLS(err)
}
