package api

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/service"
)

// tableRows is a page of a table whose columns the project defines.
type tableRows struct {
	Data json.RawMessage `json:"data" doc:"A flat object for each row. Decimals are exact numbers."`
	Next *string         `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func rowsOf(write func(export.Writer) (next *string, err error)) (tableRows, error) {
	var data bytes.Buffer
	w := export.NewJSON(&data)
	next, err := write(w)
	err = errors.Join(err, w.Close())
	return tableRows{data.Bytes(), next}, err
}

// rows answers with a page of a table, or with all of it as a file.
func (r request) rows(name string, page *service.Page, write func(export.Writer) (next *string, err error)) error {
	if !page.Whole() {
		rows, err := rowsOf(write)
		return answer(r, &rows, err)
	}
	return r.table(name, page.Format, func(w export.Writer) error {
		_, err := write(w)
		return err
	})
}
