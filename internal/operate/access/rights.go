// Package access says who may use the API and the console, and for what.
package access

import (
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// The roles. An operator has the first three too, and an admin has all.
const (
	Analyst   = "analyst"
	Regulator = "regulator"
	Sender    = "sender"
	Operator  = "operator"
	Admin     = "admin"
)

// Roles lists them all.
var Roles = project.Roles

// Identity is whoever has made a request.
type Identity struct {
	// Name is a user's, or "token NAME".
	Name string
	control.Rights
	// Account tells the user or the token from all others.
	Account string
	// User is empty for a token. Source is the user's, and empty for a local one.
	User, Source string
	// Person is the user, or the owner of a token that no other user or token has made. Otherwise it is empty.
	Person string
	// Behind are the users on whom it rests: the user, or a token's owner and makers.
	Behind []string
	// Tokens are those on which it rests: a token and its ancestors.
	Tokens []int64
	// Address is the client's.
	Address string
}

// Has tells whether the identity holds a role, or one that includes it.
func (who Identity) Has(role string) bool {
	return slices.Contains(who.Roles, role) || slices.Contains(who.Roles, Admin) || role != Admin && slices.Contains(who.Roles, Operator)
}

// Limited tells whether any feed or row is out of its reach.
func (who Identity) Limited() bool { return len(who.Feeds) > 0 || who.Scoped() }

// Scoped tells whether it is limited to some values of a column.
func (who Identity) Scoped() bool { return len(who.Scope) > 0 }

// Reaches tells whether any of a feed's rows can be within its limits. A feed that lacks a column of the scope has none.
func (who Identity) Reaches(feed *project.Feed) bool {
	for name := range who.Scope {
		if _, err := feed.Field(name); err != nil {
			return false
		}
	}
	return len(who.Feeds) == 0 || slices.Contains(who.Feeds, feed.Name)
}

// LacksInputs tells a model that rests on rows which are out of reach, directly or through other models.
// What the loader says of such a model may name those inputs, or quote them.
func (who Identity) LacksInputs(p *project.Project, name string) bool {
	if !who.Limited() {
		return false
	}
	needed, lacks := map[string]bool{}, false
	for _, feed := range slices.Backward(p.Feeds) {
		if feed.Name != name && !needed[feed.Name] {
			continue
		}
		for _, input := range feed.Inputs() {
			needed[input.Name], lacks = true, lacks || who.Scoped() || !who.Reaches(input)
		}
	}
	return lacks
}

// Covers tells whether other rights reach no further than its own. An admin may grant unmasking without holding it.
func (who Identity) Covers(other control.Rights) bool {
	within := func(part, whole []string) bool {
		return len(whole) == 0 || len(part) > 0 && !slices.ContainsFunc(part, func(item string) bool { return !slices.Contains(whole, item) })
	}
	for name, values := range who.Scope {
		if !within(other.Scope[name], values) {
			return false
		}
	}
	return within(other.Feeds, who.Feeds) && (!other.Unmask || who.Unmask || who.Has(Admin)) &&
		!slices.ContainsFunc(other.Roles, func(role string) bool { return !who.Has(role) })
}

// checkRights gives a UsageError for rights that name what the project does not have.
// Limits that are held already may stay, since dropping one would widen the rights.
func checkRights(p *project.Project, rights, held control.Rights) error {
	refuse := func(parameter string, code message.Code, args ...any) error {
		return project.InParameter(parameter, project.Usage(code, args...))
	}
	if len(rights.Roles) == 0 {
		return refuse("roles", "access.role_required")
	}
	for _, role := range rights.Roles {
		if !slices.Contains(Roles, role) {
			return project.InParameter("roles", project.AsUsage(project.UnknownName("noun.role", role, Roles)))
		}
	}
	for _, name := range rights.Feeds {
		if _, err := p.Feed(name); err != nil && !slices.Contains(held.Feeds, name) {
			return project.InParameter("feeds", err)
		}
	}
	for name, values := range rights.Scope {
		if len(values) == 0 || slices.Contains(values, "") {
			return refuse("scope", "access.scope_empty", "column", name)
		}
	}
	kept := maps.EqualFunc(rights.Scope, held.Scope, slices.Equal)
	if len(rights.Scope) > 0 && !kept && !slices.ContainsFunc(p.Feeds, Identity{Rights: rights}.Reaches) {
		return refuse("scope", "access.scope_matches_no_feed", "columns", strings.Join(columnsAtFault(p, rights), ", "))
	}
	return nil
}

// columnsAtFault are those of a scope that no allowed feed has, or else all of them.
func columnsAtFault(p *project.Project, rights control.Rights) []string {
	all := slices.Sorted(maps.Keys(rights.Scope))
	unknown := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return slices.ContainsFunc(p.Feeds, Identity{Rights: control.Rights{Feeds: rights.Feeds, Scope: map[string][]string{name: nil}}}.Reaches)
	})
	if len(unknown) == 0 {
		return all
	}
	return unknown
}
