package draft

import (
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Report gives the text of a first report on a feed, with each of its KPIs and some of its rows.
func Report(p *project.Project, feed *project.Feed) string {
	text := fmt.Sprintf("title: %s\nperiod: last_30_days\nsections:\n", project.Scalar(feed.Name))
	for _, k := range p.KPIs {
		if k.Feed != feed {
			continue
		}
		by := ""
		if len(k.Dimensions) > 0 {
			by = ", by: " + project.Scalar(k.Dimensions[0].Name)
		}
		text += fmt.Sprintf("  - {kpi: %s%s}\n", project.Scalar(k.Name), by)
	}
	query := "SELECT * FROM " + warehouse.Name(feed.Name)
	if daily(feed) {
		query += fmt.Sprintf(" WHERE toDate32(%s) BETWEEN {from:Date} AND {to:Date} ORDER BY %[1]s DESC", warehouse.Name(feed.Time))
	}
	return text + fmt.Sprintf("  - {title: Rows, sql: %s}\n", project.Scalar(query+" LIMIT 100"))
}
