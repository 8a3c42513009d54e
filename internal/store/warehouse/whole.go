package warehouse

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/decant-etl/decant/internal/base/message"
)

// errCutShort is what ClickHouse 26.7 fails to say when a query is killed after it has made its last rows and before it has sent them.
var errCutShort = message.Error("clickhouse.result_cut_short")

var selects = regexp.MustCompile(`^(?i)[\s(]*(SELECT|WITH)\b`)

// queryWhole is query for a result of any length, and fails if that lacks its end.
// ClickHouse counts the rows that reach a LIMIT, and those that it sends. With just one LIMIT, it would count those that reach a sort.
func (c *Client) queryWhole(ctx context.Context, query string, params Params, read func(driver.Rows) error) error {
	if !selects.MatchString(query) {
		return c.query(ctx, query, params, read)
	}
	const noLimit, syntaxError = 1 << 60, 62
	inner := "(" + strings.TrimRight(query, "; \t\r\n") + "\n)"
	var made, sent uint64
	began := false
	counted := clickhouse.Context(ctx, clickhouse.WithProfileInfo(func(info *clickhouse.ProfileInfo) { made, sent = info.RowsBeforeLimit, info.Rows }))
	err := c.query(counted, fmt.Sprintf("SELECT * FROM (SELECT * FROM %s LIMIT %d) LIMIT %[2]d", inner, noLimit), params, func(rows driver.Rows) error {
		began = true
		return read(rows)
	})
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == syntaxError && !began {
		return c.query(ctx, query, params, read) // a user's query may end in a clause that no subquery has
	}
	if err != nil || made <= sent {
		return err
	}
	// Another release may count elsewhere in the query.
	if err := c.one(ctx, "SELECT count() FROM "+inner, params, &made); err != nil || made == sent {
		return err
	}
	return errCutShort
}
