package service

import (
	"context"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/query"
)

// RowQuery narrows published rows.
type RowQuery struct {
	Where []string `query:"where,explode" doc:"COLUMN=VALUE; it may be repeated."`
	From  string   `query:"from" doc:"The first day of the row's own time."`
	To    string   `query:"to" doc:"The last such day, included."`
	Page
}

// BatchRowQuery asks for the rows behind one count of a batch.
type BatchRowQuery struct {
	Fate string `query:"fate" enum:"loaded,unchanged,read,repaired,replaced,deleted" doc:"By default loaded. read is loaded and unchanged together, and replaced has the older rows."`
	RowQuery
}

// Rows writes a page of a batch's rows, and gives the next page's cursor. It leaves w open.
func (a Batches) Rows(ctx context.Context, id int64, q *BatchRowQuery, w export.Writer) (next *string, err error) {
	b, feed, err := a.batch(ctx, access.Operator, id)
	if err != nil {
		return nil, err
	}
	return a.rows(ctx, feed, query.RowFilter{Batch: b, Fate: feedtable.Fate(q.Fate)}, &q.RowQuery, w)
}

// Published is Rows for all that DW has of a feed.
func (a Batches) Published(ctx context.Context, name string, q *RowQuery, w export.Writer) (next *string, err error) {
	feed, err := a.r.feed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	return a.rows(ctx, feed, query.RowFilter{}, q, w)
}

func (a Batches) rows(ctx context.Context, feed *project.Feed, filter query.RowFilter, q *RowQuery, w export.Writer) (next *string, err error) {
	filter.Scope = a.r.Who.Scope
	if filter.Values, err = conditions(q.Where); err != nil {
		return nil, err
	} else if filter.From, filter.To, err = a.r.days("", q.From, q.To); err != nil {
		return nil, err
	}
	if q.Whole() {
		if err := a.r.Audit(ctx, "export rows", feed.Name, ""); err != nil {
			return nil, err
		}
		return nil, a.r.query(ctx, true, func(ctx context.Context) error { return a.r.app.Loader.Rows.ListRows(ctx, feed, filter, w) })
	}
	offset, err := q.number()
	if err != nil {
		return nil, err
	}
	var table export.Table
	filter.Offset, filter.Limit = int(offset), q.size()+1
	if err := a.r.query(ctx, false, func(ctx context.Context) error { return a.r.app.Loader.Rows.ListRows(ctx, feed, filter, &table) }); err != nil {
		return nil, err
	}
	page := fetched(table.Rows, &q.Page, func([]export.Value) int64 { return offset + int64(q.size()) })
	table.Rows = page.Data
	return page.Next, table.Write(w)
}
