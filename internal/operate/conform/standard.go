package conform

import (
	"cmp"
	"context"
	"strings"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/store/control"
)

// The kinds of difference that more than one rule has.
const (
	missing = "missing"
	extra   = "not in the standard"
)

// note records a difference of one rule.
type note func(table, item, kind, standard, source string)

func (r *run) compare(ctx context.Context) error {
	db, err := database.Open(ctx, r.Project, r.check.Connection)
	if err != nil {
		return cmp.Or(r.log(ctx, control.CheckResult{Rule: "connection"}, err), err)
	}
	defer db.Close()
	rule := func(name string, compare func(note) error) {
		if err != nil {
			return
		}
		result := control.CheckResult{Rule: name}
		failure := compare(func(table, item, kind, standard, source string) {
			result.Found, result.Left = result.Found+1, result.Left+1
			result.Detail = cmp.Or(result.Detail, strings.TrimSpace(table+" "+item)+": "+kind)
			r.Differences = append(r.Differences, Difference{name, table, item, kind, standard, source})
		})
		err = r.log(ctx, result, failure)
	}
	if len(r.check.Tables) > 0 {
		rule("tables", func(note note) error { return r.compareTables(ctx, db, note) })
	}
	for _, codes := range r.check.Codes {
		rule("codes "+codes.Table, func(note note) error { return r.compareCodes(ctx, db, codes, note) })
	}
	for _, m := range r.check.Mappings {
		rule("mapping "+m.Table+m.Dictionary, func(note note) error { return r.compareMapping(ctx, db, m, note) })
	}
	return err
}
