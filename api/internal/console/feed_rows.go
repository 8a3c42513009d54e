package console

import (
	"net/url"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/service"
)

func showFeedRows(r *request) error {
	name := r.gin.Param("name")
	rows, err := r.rows(name, func(q *service.RowQuery, w export.Writer) (*string, error) {
		return r.user.Batches.Published(r.ctx, name, q, w)
	})
	if err != nil || rows == nil {
		return err
	}
	rows.Dated = r.isDated(name)
	if err := r.labelTable(name, &rows.Table); err != nil {
		return err
	}
	return r.show("feed_rows", struct {
		Feed string
		Rows *rowsView
	}{name, rows})
}

// isDated tells whether a feed's rows can be searched by day.
func (r *request) isDated(name string) bool {
	feed, err := r.user.Project.Feed(name)
	return err == nil && feed.Time != ""
}

// monthLink leads to a feed's rows of a month such as 2024-03.
func monthLink(feed, month string) string {
	first := days.Parse(month + "-01")
	return address("/rows/"+url.PathEscape(feed), "from", first.Format(time.DateOnly), "to", first.AddDate(0, 1, -1).Format(time.DateOnly))
}
