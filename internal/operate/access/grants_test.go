package access

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func TestGroupsAddUpWhereThatWidensNothing(t *testing.T) {
	in := func(role string, districts ...string) project.Grant {
		grant := project.Grant{Roles: []string{role}}
		if districts != nil {
			grant.Scope = map[string][]string{"district": districts}
		}
		return grant
	}
	both := in(Analyst, "west")
	both.Roles = []string{Analyst, Regulator}
	for _, c := range [][3]project.Grant{
		{in(Operator, "west"), in(Operator, "east"), in(Operator, "east", "west")},
		{in(Analyst, "west"), in(Regulator, "west"), both},
		{in(Analyst, "west"), in(Operator), in(Operator)},
		{in(Operator, "west"), in(Analyst), in(Operator, "west")},
		{in(Analyst), in(Operator, "west"), in(Analyst)},
		{in(Analyst, "west"), in(Regulator, "east"), in(Analyst, "west")},
	} {
		if got := rightsOf(c[:2]); !sameRights(got, rightsOf(c[2:])) {
			t.Errorf("%v gives %v, want %v", c[:2], got, c[2])
		}
	}
}

func TestGroupsNeverGiveARoleOverARowThatNoneOfThemGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(items ...string) []string {
		return slices.DeleteFunc(items, func(string) bool { return random.IntN(2) == 0 })
	}
	one := func(items ...string) []string { return []string{items[random.IntN(len(items))]} }
	for range 3000 {
		grants := make([]project.Grant, 2+random.IntN(3))
		for i := range grants {
			grants[i] = project.Grant{Roles: one(Roles...), Feeds: some("a", "b"), Scope: map[string][]string{}}
			for _, column := range some("x", "y") {
				grants[i].Scope[column] = one("1", "2")
			}
		}
		sum := Identity{Rights: rightsOf(grants)}
		if !sum.Covers(rightsOf(grants[:1])) {
			t.Fatalf("%v gives %v, less than its first group", grants, sum.Rights)
		}
		for range 30 {
			row := control.Rights{Roles: one(Roles...), Feeds: one("a", "b", "c"), Scope: map[string][]string{"x": one("1", "2", "3"), "y": one("1", "2", "3")}}
			gives := func(grant project.Grant) bool { return Identity{Rights: rightsOf([]project.Grant{grant})}.Covers(row) }
			if sum.Covers(row) && !slices.ContainsFunc(grants, gives) {
				t.Fatalf("%v gives %v", grants, row)
			}
		}
	}
}

func TestOnlyRightsThatAMissingGroupMayHaveGivenAreInDoubt(t *testing.T) {
	role := func(names ...string) control.Rights { return control.Rights{Roles: names} }
	missing := []project.Grant{{Roles: []string{Regulator}}}
	for _, c := range []struct {
		held, now control.Rights
		want      bool
	}{{role(Regulator), role(), true}, {role(Analyst), role(), false}, {role(Operator), role(Operator), false}} {
		if got := inDoubt(c.held, c.now, missing); got != c.want {
			t.Errorf("from %v to %v: %t", c.held, c.now, got)
		}
	}
}
