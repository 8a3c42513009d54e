package warehouse

import (
	"context"
	"regexp"
	"strings"
)

// StandIn is a query that is read in place of the published view of its name.
type StandIn struct{ Name, Query string }

type standInsKey struct{}

// WithStandIns has the queries that run under the returned context read these in place of the views.
func WithStandIns(ctx context.Context, standIns []StandIn) context.Context {
	return context.WithValue(ctx, standInsKey{}, standIns)
}

var describes = regexp.MustCompile(`^(?i)\s*(SHOW|DESC|DESCRIBE|EXPLAIN)\b`)

// withStandIns declares those of the context's stand-ins that a query may name.
func withStandIns(ctx context.Context, query string) string {
	standIns, _ := ctx.Value(standInsKey{}).([]StandIn)
	var declared []string
	for _, s := range standIns {
		if strings.Contains(query, s.Name) {
			declared = append(declared, Name(s.Name)+" AS ("+s.Query+")")
		}
	}
	if declared == nil || describes.MatchString(query) {
		return query
	}
	return "WITH " + strings.Join(declared, ", ") + " SELECT * FROM (" + strings.TrimRight(query, "; \t\r\n") + "\n)"
}
