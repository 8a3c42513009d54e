package ingest

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// labelledTotal tells whether a row starts as a report's row of totals does. It may still be data,
// so it stays a record.
func labelledTotal(cells [][]byte) bool {
	for _, cell := range cells {
		switch string(trim(cell)) {
		case "":
			continue
		case "Total", "TOTAL", "total", "Total:", "Totals", "Grand Total", "Grand total", "Subtotal",
			"合计", "合计：", "合计:", "合 计", "总计", "总计：", "总计:", "小计", "合計", "總計":
			return true
		}
		break
	}
	return false
}

// noteTotals keeps one notice, of the earliest such line, whichever worker met it first.
func (t *Tally) noteTotals(line int64) {
	if line == 0 || t.totalAt != 0 && t.totalAt < line {
		return
	}
	notice := func(line int64) string {
		return message.Text("file.totals_row_read", "line", line)
	}
	t.Details.Notices = append(slices.DeleteFunc(t.Details.Notices, func(text string) bool { return text == notice(t.totalAt) }), notice(line))
	t.totalAt = line
}
