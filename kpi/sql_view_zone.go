package kpi

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// byReadersZone finds, in a line of ClickHouse's query tree, a time that has no zone of its own,
// or a function that takes the session's where its arguments have none.
var byReadersZone = regexp.MustCompile(`result_type: .*DateTime(64\(\d\))?([),]|$)|` +
	`function_name: (?i:toUnixTimestamp|time_?zone|date_?diff|timestamp_?diff|age|today|yesterday),`)

// zoneGuard is a condition that fails for a reader in another time zone, if the query would give that reader other figures.
// ClickHouse takes session_timezone from the outermost query alone, so a view cannot set it.
func (k maintainer) zoneGuard(ctx context.Context, p *plan, query string) (string, error) {
	tree, err := k.warehouse.Strings(ctx, "EXPLAIN QUERY TREE "+query)
	if err != nil || !slices.ContainsFunc(tree, byReadersZone.MatchString) {
		return "1", err
	}
	zone := p.Feed.Zone.String()
	message := message.Text("kpi.depends_on_zone", "kpi", p.Name, "zone", zone)
	// A constant would fail even while the view is only described.
	return fmt.Sprintf("NOT throwIf(materialize(timezone() != %s), %s)", warehouse.Text(zone), warehouse.Text(message)), nil
}
