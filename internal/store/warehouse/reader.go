package warehouse

import (
	"context"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// Reader is a Client that can only read. ClickHouse itself refuses any other statement from it.
type Reader struct {
	Databases
	client *Client
}

// Reader gives the client's reading half.
func (c *Client) Reader() Reader { return Reader{c.Databases, c} }

// readOnly still lets a statement carry settings.
func readOnly(ctx context.Context) context.Context { return With(ctx, Settings{"readonly": "2"}) }

// Each calls visit for every row of a query.
func (r Reader) Each(ctx context.Context, query string, params Params, visit func(Row) error) error {
	return r.client.Each(readOnly(ctx), query, params, visit)
}

// Count counts the rows of a table or a parenthesised query, which a WHERE may follow.
func (r Reader) Count(ctx context.Context, from string) (int64, error) {
	return r.client.Count(readOnly(ctx), from)
}

// Select writes a query's result, and leaves w open.
func (r Reader) Select(ctx context.Context, query string, params Params, w export.Writer) error {
	return r.client.Select(readOnly(ctx), query, params, w)
}

// SelectForUser is Select for a query that a user wrote, which may not change settings either. It must have passed Guard.
func (r Reader) SelectForUser(ctx context.Context, query string, w export.Writer) error {
	return r.client.Select(With(ctx, Settings{"readonly": "1"}), query, nil, w)
}

// Guard refuses a query unless it only reads the published views.
func (r Reader) Guard(ctx context.Context, query string) error { return r.client.Guard(ctx, query) }

// TypeOf checks a user's expression over some fields, and gives the family of its type.
func (r Reader) TypeOf(ctx context.Context, e project.Expression, fields []*project.Field) (string, error) {
	return r.client.TypeOf(readOnly(ctx), e, fields)
}

// CheckCondition is TypeOf for an expression that must be true or false.
func (r Reader) CheckCondition(ctx context.Context, e project.Expression, fields []*project.Field) error {
	return r.client.CheckCondition(readOnly(ctx), e, fields)
}

// One scans the only row of a query.
func (r Reader) One(ctx context.Context, query string, dest ...any) error {
	return r.client.One(readOnly(ctx), query, dest...)
}

// Sharded tells whether DW lies on a cluster.
func (r Reader) Sharded() bool { return r.client.Sharded() }
