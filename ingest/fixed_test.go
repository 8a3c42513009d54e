package ingest

import (
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
)

const (
	salesFields = "fields: [{name: id, width: 4}, {name: day, width: 8}, {name: amount, start: 14, width: 7}]"
	salesFixed  = "A1  20240305 1234.50\nA2  20240306      -7\n"
)

func TestFixedWidth(t *testing.T) {
	r := read(t, sales+"source: {skip_first: 1, "+salesFields+"}", "a.dat", "TITLE\r\n"+salesFixed+"\nA3 20240306      -7\nA4   20240306      -7\nA5  20240306      -7   ")
	r.gives(append(cleanSales, "line 5 format", "line 6 format", "A5|2024-03-06|-7")...)
	if r.Repaired != 0 {
		t.Errorf("padding counts as a repair in %d rows", r.Repaired)
	}
	read(t, sales+"source: {ragged: true, "+salesFields+"}", "a.dat", "A1  20240305 5\nA2\n").gives("A1|2024-03-05|5", "A2|null|null")
	read(t, sales+"source: {"+salesFields+"}", "a.dat", salesFixed[:len(salesFixed)-2]).fails("cut", "line 2")
	read(t, sales+"source: {fields: [{name: id, width: 4}]}", "a.dat", salesFixed).fails("`fields` lacks \"day\"")
}

func TestWidthsCountCharactersOrBytes(t *testing.T) {
	const byCharacters, byBytes, split = "杭州  20240305       1\n", "杭州20240305       1\n", "a杭州2024030       1\n"
	read(t, sales+"source: {"+salesFields+"}", "a.dat", byCharacters+byBytes).gives("杭州|2024-03-05|1", "line 2 format")
	read(t, sales+"source: {encoding: gbk, widths: bytes, "+salesFields+"}", "a.dat", encoded(simplifiedchinese.GBK, byCharacters+byBytes+split)).
		gives("line 1 format", "杭州|2024-03-05|1", "line 3 format")
}

func TestPaddingHidesNoShiftedField(t *testing.T) {
	read(t, "columns: [{name: a, type: string}, {name: b, type: string}]\nsource: {fields: [{name: a, width: 2}, {name: b, width: 3}]}",
		"a.dat", "abc  \nabc    \ne\u0301bc  \n").gives("ab|c", "ab|c", "line 3 format")
}
