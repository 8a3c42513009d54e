package rejects

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Corrections counts the rejects that people have corrected, by the year of the last correction and by
// some columns of the corrected row: by default, all that its lookups give. It leaves w open.
func (rd Reader) Corrections(ctx context.Context, feed *project.Feed, by []string, w export.Writer) error {
	t := feedtable.Of(rd.feeds.Warehouse.Databases, feed)
	if len(by) == 0 {
		for _, field := range t.LookedUp() {
			by = append(by, field.Name)
		}
	}
	columns := ""
	for _, name := range by {
		if _, err := feed.Field(name); err != nil {
			return err
		}
		columns += fmt.Sprintf(", nullIf(_after[%s], '') AS %s", warehouse.Text(name), warehouse.Name(name))
	}
	states, err := rd.feeds.Ledger.Feeds(ctx)
	if err != nil {
		return err
	}
	return rd.feeds.Warehouse.Select(ctx, fmt.Sprintf(`SELECT toYear(_at, %s) AS correction_year%s,
			count() AS corrected_rows, sum(_cells) AS corrected_cells, countIf(_fixed) AS fixed_rows
		FROM (
			SELECT maxIf(closed_at, notEmpty(corrected)) AS _at, argMaxIf(%s, _attempt, notEmpty(after)) AS _after,
				length(groupUniqArrayArray(corrected)) AS _cells, argMax(state, _attempt) = '%s' AS _fixed
			FROM (%s) GROUP BY id HAVING _cells > 0
		) GROUP BY ALL ORDER BY ALL`, warehouse.Text(feed.Zone.String()), columns, t.ShownAfter(), feedtable.StateFixed, t.StandingClosures(states[feed.Name].Snapshot)), nil, w)
}
