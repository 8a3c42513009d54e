package rejects_test

import (
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"
	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/layers/rejects"
)

func TestRejectsGoOnInFurtherSheetsAndComeBackFromThem(t *testing.T) {
	t.Parallel()
	s := apptest.NewShop(t, "key: id")
	s.Load("1,2024-03-02,x,A", "2,2024-03-02,x,A", "3,2024-03-02,x,A", "4,2024-03-02,5,A", "4,2024-03-02,6,A", "4,2024-03-02,7,A")
	path := filepath.Join(t.TempDir(), "fix.xlsx")
	_, err := s.Loader.Rejects.Export(t.Context(), s.Orders, rejects.Filter{}, rejects.Export{Path: path}.WithSheetRows(4))
	assert.NilError(t, err)
	book, err := excelize.OpenFile(path)
	assert.NilError(t, err)
	assert.DeepEqual(t, book.GetSheetList(), []string{"invalid", "invalid 2", "conflict", "conflict 2"})
	twin, err := book.GetCellValue("conflict 2", "A3")
	assert.NilError(t, err)
	assert.Equal(t, twin, rejects.InDW)

	assert.NilError(t, book.SetCellStr("invalid 2", "F2", "9"))
	assert.NilError(t, book.SetCellStr("conflict 2", "D2", "5"))
	assert.NilError(t, book.Save())
	_, err = s.Loader.Replay(t.Context(), s.Orders, rejects.Filter{}, path)
	assert.NilError(t, err)
	assert.DeepEqual(t, s.Rows(), []string{"3,2024-03-02,9,A", "4,2024-03-02,5,A", "5,2024-03-02,7,A"})
}
