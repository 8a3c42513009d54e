package warehouse

import (
	"context"
	"sync"

	"github.com/decant-etl/decant/internal/store/sqlguard"
)

// Guard returns a [sqlguard.Refusal] for a query, unless it only reads the published views.
func (c *Client) Guard(ctx context.Context, query string) error {
	tree, err := c.Strings(With(ctx, Settings{"readonly": "1"}), "EXPLAIN AST "+query)
	if err != nil {
		return err
	}
	list := func(query string) func() ([]string, error) {
		return sync.OnceValues(func() ([]string, error) { return c.Strings(ctx, query) })
	}
	return sqlguard.Check(query, tree, sqlguard.Server{
		Published: c.Published,
		Databases: list("SELECT name FROM system.databases"),
		Functions: list("SELECT name FROM system.functions UNION ALL SELECT name FROM system.table_functions"),
	})
}
