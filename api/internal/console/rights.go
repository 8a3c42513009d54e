package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// grantable is what the controls for rights offer.
type grantable struct{ Roles, Feeds []string }

func (r *request) grantable() grantable {
	return grantable{slices.DeleteFunc(slices.Clone(access.Roles), func(role string) bool { return !r.may(role) }), r.feedNames()}
}

// rights reads those controls. A scope is typed as one COLUMN=VALUE a line.
func (r *request) rights() (control.Rights, error) {
	rights := control.Rights{Roles: r.ticks("roles"), Feeds: r.ticks("feeds"), Unmask: len(r.ticks("unmask")) > 0, Scope: map[string][]string{}}
	for line := range strings.Lines(r.typed("scope")) {
		name, value, found := strings.Cut(strings.TrimSpace(line), "=")
		name = strings.TrimSpace(name)
		if found {
			rights.Scope[name] = append(rights.Scope[name], strings.TrimSpace(value))
		} else if name != "" {
			return rights, project.AsUsage(message.Plain(r.t("Write %q as COLUMN=VALUE.", name)))
		}
	}
	return rights, nil
}

func (r *request) presetRights(rights control.Rights) {
	var scope []string
	for _, name := range slices.Sorted(maps.Keys(rights.Scope)) {
		for _, value := range rights.Scope[name] {
			scope = append(scope, name+"="+value)
		}
	}
	r.preset("roles", rights.Roles...)
	r.preset("feeds", rights.Feeds...)
	r.preset("scope", strings.Join(scope, "\n"))
	r.preset("unmask", fmt.Sprint(rights.Unmask))
}
