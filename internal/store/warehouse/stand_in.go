package warehouse

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// StandIn is a query that is read in place of the published view of its name.
type StandIn struct {
	Name, Query string
	// always is set for a filter, which must hold however a query spells the name.
	always bool
}

type standInsKey struct{}

// WithStandIns has the queries that run under the returned context read these in place of the views.
func WithStandIns(ctx context.Context, standIns []StandIn) context.Context {
	return context.WithValue(ctx, standInsKey{}, standIns)
}

// Narrowed has them read some columns of the rows that meet a condition, in place of a view or of its stand-in.
func Narrowed(ctx context.Context, view Table, columns, condition string) context.Context {
	standIns, _ := ctx.Value(standInsKey{}).([]StandIn)
	standIns = slices.Clone(standIns)
	at := slices.IndexFunc(standIns, func(s StandIn) bool { return s.Name == view.Name })
	if at < 0 {
		at, standIns = len(standIns), append(standIns, StandIn{Name: view.Name, Query: "SELECT * FROM " + view.String()})
	}
	standIns[at].Query, standIns[at].always = "SELECT "+columns+" FROM ("+standIns[at].Query+") WHERE "+condition, true
	return WithStandIns(ctx, standIns)
}

var describes = regexp.MustCompile(`^(?i)\s*(SHOW|DESC|DESCRIBE|EXPLAIN)\b`)

// withStandIns declares those of the context's stand-ins that a query may name.
func withStandIns(ctx context.Context, query string) string {
	standIns, _ := ctx.Value(standInsKey{}).([]StandIn)
	var declared []string
	for _, s := range standIns {
		if s.always || strings.Contains(query, s.Name) {
			declared = append(declared, Name(s.Name)+" AS ("+s.Query+")")
		}
	}
	if declared == nil || describes.MatchString(query) {
		return query
	}
	return "WITH " + strings.Join(declared, ", ") + " SELECT * FROM (" + strings.TrimRight(query, "; \t\r\n") + "\n)"
}
