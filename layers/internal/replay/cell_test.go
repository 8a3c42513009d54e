package replay

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/testenv"
)

func columnOf(t *testing.T, definition, source string) correctedColumn {
	t.Helper()
	feed := testenv.New(t, testenv.Files{"feeds/f.yaml": "source: {files: f.csv" + source + "}\ncolumns: [{name: c, " + definition + "}]"}).Load().Feeds[0]
	columns, err := correctedColumns(feed)
	assert.NilError(t, err)
	return columns[0]
}

func TestOnlyAnotherValueIsACorrection(t *testing.T) {
	for _, c := range []struct {
		column, exported, edited string
		same                     bool
	}{
		{"type: decimal, scale: 2", "1.50", "1.5", true},
		{"type: decimal, scale: 2", "1.50", "1.51", false},
		{"type: decimal, scale: 2", "ten", "10", false},
		{"type: date", "2024-03-05", "2024/3/5", true},
		{"type: string", "a\x00b", "ab", true},
		{"type: string", "ab", "ab ", false},
		{"type: string", "007", "7", false},
	} {
		assert.Check(t, columnOf(t, c.column, "").same(c.edited, c.exported) == c.same, "%+v", c)
	}
}

func TestAChangeThatNobodyCanHaveMeantIsRefused(t *testing.T) {
	for _, c := range []struct {
		column, source, exported, edited string
		file                             correctionFile
		want                             string
	}{
		{column: "type: string", exported: "007", edited: "7", want: "as when a spreadsheet opens CSV"},
		{column: "type: string", exported: "007", edited: "7", file: correctionFile{fromForm: true}},
		{column: "type: string, mask: phone", exported: "138****8000", edited: "139****8000", want: "it is masked"},
		{column: "type: decimal, scale: 3", source: ", decimal: ','", exported: "x", edited: "2.500", want: "may mean two numbers"},
		{column: "type: decimal, scale: 3", source: ", decimal: ','", exported: "x", edited: "2,500"},
		{column: "type: decimal, scale: 3", exported: "x", edited: "2,500", file: correctionFile{commaAmbiguous: true}, want: "may mean two numbers"},
	} {
		err := c.file.damage(columnOf(t, c.column, c.source), c.exported, c.edited)
		assert.Check(t, (err == nil) == (c.want == "") && strings.Contains(fmt.Sprint(err), c.want), "%+v: %v", c, err)
	}
}

func TestAMaskedCorrectionIsKnownByWhatItsStarsLeave(t *testing.T) {
	phone := columnOf(t, "type: string, mask: phone", "")
	assert.Check(t, phone.gave("138-0013-8000", "138****8000", false))
	assert.Check(t, !phone.gave("138-0013-8001", "138****8000", true))
	assert.Check(t, phone.gave("1", "***", true) && !phone.gave("1", "***", false))
}
