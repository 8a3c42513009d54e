package rejects

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// RejectTally is how many rejects of one day had one problem. A reject with several counts under each.
type RejectTally struct {
	Feed   string `json:"feed"`
	Day    string `json:"day"`
	Class  string `json:"class"`
	Column string `json:"column"`
	Rule   string `json:"rule"`
	Rows   int64  `json:"rows"`
	// First counts each reject once only, under its first problem.
	First int64 `json:"first" doc:"The rejects whose first problem this is. These add up to the number of rejects."`
}

// Tally sums up the rejects that a filter keeps, by the row's own day or by that of its load.
func (rd Reader) Tally(ctx context.Context, feed *project.Feed, filter Filter, byLoad bool) (tallies []RejectTally, err error) {
	params := warehouse.Params{}
	from, err := rd.rejectsOf(ctx, feed, filter, params)
	if err != nil || from == "" {
		return nil, err
	}
	at := map[bool]string{true: "loaded_at", false: rejectTime}[byLoad]
	err = rd.feeds.Warehouse.Each(ctx, fmt.Sprintf(`SELECT toString(toDate32(%s, %s)), toString(class), _problem.1, _problem.2, toInt64(count()), toInt64(countIf(_number <= 1))
		FROM (%s) LEFT ARRAY JOIN problems AS _problem, arrayEnumerate(problems) AS _number GROUP BY ALL ORDER BY ALL`,
		at, warehouse.Text(feed.Zone.String()), from), params, func(row warehouse.Row) error {
		t := RejectTally{Feed: feed.Name}
		err := row.Scan(&t.Day, &t.Class, &t.Column, &t.Rule, &t.Rows, &t.First)
		tallies = append(tallies, t)
		return err
	})
	return tallies, err
}
