package api

import (
	"context"
	"encoding/json"

	"github.com/decant-etl/decant/internal/service"
)

// qualityRow has its cells by their columns, some of which the query chooses.
type qualityRow map[string]json.RawMessage

func stateQuality(ctx context.Context, r request, q *service.QualityQuery) error {
	statement, err := r.Rejects.Quality(ctx, q)
	if err != nil {
		return err
	} else if q.Whole() {
		return r.table("quality", q.Format, statement.Write)
	}
	page := &service.List[qualityRow]{Data: make([]qualityRow, len(statement.Rows)), Next: statement.Next}
	for at, row := range statement.Rows {
		page.Data[at] = qualityRow{}
		for i, column := range statement.Columns {
			if page.Data[at][column.Name], err = row[i].MarshalJSON(); err != nil {
				return err
			}
		}
	}
	return answer(r, page, nil)
}
