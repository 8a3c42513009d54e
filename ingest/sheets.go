package ingest

import (
	"archive/zip"
	"fmt"

	"github.com/decant-etl/decant/ingest/internal/xlsx"
)

// Sheets visits each row of an XLSX workbook that holds anything, hidden sheets too. line is the
// row's number, from 1, and cells run from column A to the last that is not empty. Text and long
// IDs are as stored, numbers have a decimal point and no binary noise, and dates are ISO 8601.
// A workbook that is cut or damaged gives an error, perhaps after some rows.
func Sheets(path string, each func(sheet string, line int, cells []string) error) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("open the workbook: %w", err)
	}
	defer func() { _ = archive.Close() }()
	book, err := xlsx.Open(&archive.Reader)
	if err != nil {
		return err
	}
	defer book.Close()
	for _, sheet := range book.Sheets {
		err := book.Rows(sheet, func(row *xlsx.Row) error {
			cells := make([]string, len(row.Cells))
			for i, cell := range row.Cells {
				if cells[i] = string(cell); row.Kinds[i] == xlsx.Uncalculated {
					return fmt.Errorf("sheet %q, row %d: %s", sheet.Name, row.Number, uncalculated(i))
				}
			}
			return each(sheet.Name, row.Number, cells)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func uncalculated(column int) string {
	return "column " + xlsx.ColumnName(column) + " has a formula that was never calculated; open the workbook in a spreadsheet program, and save it"
}
