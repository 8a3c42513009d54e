package access

import (
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// rightsOf adds up what a person's groups give. A user has one set of limits for all roles, so a grant that
// cannot be added without giving more than the groups do is left out, and the earlier ones hold.
func rightsOf(grants []project.Grant) (sum control.Rights) {
	for i, grant := range grants {
		next := givenBy(grant)
		if i == 0 {
			sum = next
		} else {
			sum = added(sum, next)
		}
	}
	return sum
}

func givenBy(grant project.Grant) control.Rights {
	return control.Rights{Roles: grant.Roles, Feeds: grant.Feeds, Scope: grant.Scope, Unmask: grant.Unmask}
}

// inDoubt tells a user who would lose rights that a missing group may have given. The group may only have been renamed.
func inDoubt(held, now control.Rights, missing []project.Grant) bool {
	return !includes(now, held) && slices.ContainsFunc(missing, func(grant project.Grant) bool { return includes(held, givenBy(grant)) })
}

// added joins two rights that differ in one respect only: what may be done, the feeds, or one column's values.
func added(a, b control.Rights) control.Rights {
	if includes(a, b) {
		return a
	} else if includes(b, a) {
		return b
	}
	sum, differences := a, 0
	if !sameSet(a.Roles, b.Roles) || a.Unmask != b.Unmask {
		sum.Roles, sum.Unmask, differences = union(a.Roles, b.Roles), a.Unmask || b.Unmask, differences+1
	}
	if !sameSet(a.Feeds, b.Feeds) {
		sum.Feeds, differences = union(a.Feeds, b.Feeds), differences+1
	}
	sum.Scope = maps.Clone(a.Scope)
	for column, values := range a.Scope {
		if !sameSet(values, b.Scope[column]) {
			sum.Scope[column], differences = union(values, b.Scope[column]), differences+1
		}
	}
	if differences > 1 || !sameSet(slices.Collect(maps.Keys(a.Scope)), slices.Collect(maps.Keys(b.Scope))) {
		return a
	}
	return sum
}

// includes is Covers without an admin's power to grant what it lacks.
func includes(whole, part control.Rights) bool {
	return Identity{Rights: whole}.Covers(part) && (whole.Unmask || !part.Unmask)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func sameSet(a, b []string) bool { return slices.Equal(union(a, nil), union(b, nil)) }

func sameRights(a, b control.Rights) bool {
	return sameSet(a.Roles, b.Roles) && sameSet(a.Feeds, b.Feeds) && maps.EqualFunc(a.Scope, b.Scope, sameSet) && a.Unmask == b.Unmask
}
