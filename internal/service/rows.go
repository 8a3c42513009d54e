package service

import (
	"context"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers"
)

// RowQuery narrows published rows.
type RowQuery struct {
	Where []string `query:"where,explode" doc:"COLUMN=VALUE; it may be repeated."`
	Page
}

// BatchRowQuery asks for the rows behind one count of a batch.
type BatchRowQuery struct {
	Fate string `query:"fate" enum:"loaded,unchanged,read,repaired,replaced,deleted" doc:"By default loaded. read is loaded and unchanged together, and replaced has the older rows."`
	RowQuery
}

// BatchRows writes a page of a batch's rows, and gives the next page's cursor. It leaves w open.
func (v *Visit) BatchRows(ctx context.Context, id int64, q *BatchRowQuery, w export.Writer) (next *string, err error) {
	b, feed, err := v.batch(ctx, access.Operator, id)
	if err != nil {
		return nil, err
	}
	return v.rows(ctx, feed, layers.RowFilter{Batch: b, Fate: layers.Fate(q.Fate)}, &q.RowQuery, w)
}

func (v *Visit) rows(ctx context.Context, feed *project.Feed, filter layers.RowFilter, q *RowQuery, w export.Writer) (next *string, err error) {
	filter.Scope = v.Who.Scope
	if filter.Values, err = conditions(q.Where); err != nil {
		return nil, err
	}
	if q.Whole() {
		if err := v.Audit(ctx, "export rows", feed.Name, ""); err != nil {
			return nil, err
		}
		return nil, v.query(ctx, true, func(ctx context.Context) error { return v.loader.ListRows(ctx, feed, filter, w) })
	}
	offset, err := q.number()
	if err != nil {
		return nil, err
	}
	var table export.Table
	filter.Offset, filter.Limit = int(offset), q.size()+1
	if err := v.query(ctx, false, func(ctx context.Context) error { return v.loader.ListRows(ctx, feed, filter, &table) }); err != nil {
		return nil, err
	}
	page := fetched(table.Rows, &q.Page, func([]export.Value) int64 { return offset + int64(q.size()) })
	table.Rows = page.Data
	return page.Next, table.Write(w)
}
