package rejects

// WithSheetRows gives an export whose sheets are full at so many rows.
func (e Export) WithSheetRows(rows int) Export {
	e.sheetRows = rows
	return e
}
