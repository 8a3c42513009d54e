package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// catalogue has the comment of each table and view that exists.
type catalogue map[warehouse.Table]string

// catalogue lists the tables of one feed, or only the views of all feeds when that is nil.
func (l *Loader) catalogue(ctx context.Context, feed *project.Feed) (catalogue, error) {
	w := l.warehouse
	condition := "database = " + warehouse.Text(w.Published)
	if feed != nil {
		condition = fmt.Sprintf("database IN (%s) AND (name = %s OR startsWith(name, %s))",
			joinEach([]string{w.Published, w.ODS, w.STG, w.DW}, warehouse.Text), warehouse.Text(feed.Name), warehouse.Text(feed.Name+"@"))
	}
	existing := catalogue{}
	err := w.Each(ctx, "SELECT database, name, comment FROM system.tables WHERE "+condition, nil, func(row warehouse.Row) error {
		var table warehouse.Table
		var comment string
		err := row.Scan(&table.Database, &table.Name, &comment)
		existing[table] = comment
		return err
	})
	return existing, err
}
