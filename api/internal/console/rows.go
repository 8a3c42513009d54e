package console

import (
	"cmp"
	"fmt"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/service"
)

// rowsView is a page of published rows.
type rowsView struct {
	export.Table
	Next *string
	// Dated rows can be searched by day.
	Dated bool
}

type rowSource func(*service.RowQuery, export.Writer) (next *string, err error)

// rows fetches a page of rows. If the address asks for a file, it sends that and gives nil.
func (r *request) rows(name string, fetch rowSource) (view *rowsView, err error) {
	var q service.RowQuery
	if err := r.bind(&q); err != nil {
		return nil, err
	} else if q.Whole() {
		return nil, reply.Table(r.gin.Writer, r.Request, name, q.Format, func(w export.Writer) error {
			_, err := fetch(&q, w)
			return err
		})
	}
	view = &rowsView{}
	view.Next, err = fetch(&q, &view.Table)
	return view, r.tolerate(err)
}

func showBatchRows(r *request) error {
	var asked service.BatchRowQuery
	if err := r.bind(&asked); err != nil {
		return err
	}
	rows, err := r.rows(fmt.Sprint("batch-", r.id()), func(_ *service.RowQuery, w export.Writer) (*string, error) {
		return r.user.Batches.Rows(r.ctx, r.id(), &asked, w)
	})
	if err != nil || rows == nil {
		return err
	}
	b, err := r.user.Batches.Get(r.ctx, r.id())
	if err != nil {
		return err
	}
	rows.Dated = r.isDated(b.Feed)
	if err := r.labelTable(b.Feed, &rows.Table); err != nil {
		return err
	}
	var groups []*rejectGroup
	fate := cmp.Or(feedtable.Fate(asked.Fate), feedtable.Loaded)
	if fate == feedtable.Read || fate == feedtable.Repaired {
		found, err := r.user.Rejects.List(r.ctx, &service.RejectQuery{Batch: r.id(), Repaired: fate == feedtable.Repaired, State: "all", Page: service.Page{Limit: pageSize}})
		if err != nil {
			return err
		}
		if groups, err = r.groupRejects(found.Data); err != nil {
			return err
		}
	}
	return r.show("batch_rows", struct {
		ID      int64
		Fate    string
		Rows    *rowsView
		Rejects []*rejectGroup
	}{r.id(), string(fate), rows, groups})
}
