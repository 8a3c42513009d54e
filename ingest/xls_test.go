package ingest

import (
	"archive/zip"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// savedByLibreOffice gives one workbook in the form of an extension.
func savedByLibreOffice(t testing.TB, extension string) string {
	t.Helper()
	archive, err := zip.OpenReader("testdata/saved-by-libreoffice.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	content, err := fs.ReadFile(archive, "sales."+extension)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestEveryFormOfAWorkbookGivesTheSameRows(t *testing.T) {
	const feed = `columns: [{name: id, type: string}, {name: day, type: date, format: "%d/%m/%y"}, {name: amount, type: decimal, scale: 2}, {name: note, type: string}]`
	want := []string{
		"A1|2024-03-05|1234.5|" + strings.Repeat("长", 3000) + strings.Repeat("x", 9000), "A2|2024-03-06|-7|杭州 é 😀",
		"A3|2024-03-07|0|null", "0007|2024-03-08|2469|#DIV/0!", "B1|2024-04-01|0.1|2020.10",
	}
	for _, form := range []string{"xlsx", "xls", "xml", "html"} {
		t.Run(form, func(t *testing.T) {
			content, want := savedByLibreOffice(t, form), slices.Clone(want)
			if form == "xml" { // LibreOffice leaves the code's number format out of it
				want[3] = strings.TrimLeft(want[3], "0")
			}
			read(t, feed, "a.xls", content).gives(want...)
			read(t, feed, "a."+form, content).gives(want...)
			read(t, feed, "a.xls.gz", gzipped(content)).gives(want...)
			read(t, feed, "a.zip", parts{"A.XLS": content}.zip()).gives(want...)
			read(t, feed+"\nsource: {format: xls}", "download", content).gives(want...)
			read(t, feed, "a.xls", content[:len(content)*3/4]).fails("cut")
			profile, err := ProfileOf(t.Context(), saved(t, "a.xls", content), Known{Source: project.Source{Encoding: "utf-8"}}, time.UTC)
			if err != nil || profile.Format != form || profile.Rows != 5 || len(profile.Columns) != 4 {
				t.Errorf("profile = %+v, %v", profile, err)
			}
		})
	}
	read(t, sales, "a.xls", strings.ReplaceAll(salesCSV, ",", "\t")).gives(cleanSales...)
	read(t, sales, "a.xls", "\xff\xfe"+wide(strings.ReplaceAll(salesCSV, ",", "\t"))).gives(cleanSales...)
}

var (
	biffHeader = biffLabels(0, "id", "day", "amount")
	biffA1     = biffLabels(1, "A1") + biff(0x0bd, words(1, 1, 1), long(45356<<2|2), words(0), long(123450<<2|3), words(2))
	biffA2     = biffLabels(2, "A2") + biff(0x203, words(2, 1, 3), double(45357)) + biff(0x27e, words(2, 2, 0), double(-7)[4:])
)

func TestBinaryWorkbooksGiveTheCleanResult(t *testing.T) {
	chart := biffBOF + biffLabels(1, "series") + biffEOF
	each(t, map[string]string{
		"plain":        biffBook("", "S", biffHeader+biffA1+biffA2),
		"out of order": biffBook("", "S", biffA2+biffLabels(0, "id")+biffA1+biffLabels(0, "", "day", "amount")),
		"chart":        biffBook("", "S", biffHeader+biffA1+chart+biffA2+chart),
		"sheets":       biffBook("", "一", biffHeader+biffA1, ".copy", biffHeader+biffA1, "二", biffHeader+biffA2),
	}, func(t *testing.T, content string) { read(t, sales, "a.xls", content).gives(cleanSales...) })
	read(t, sales+"source: {sheet: 二}", "a.xls", biffBook("", "一", biffHeader+biffA1, "二", biffHeader+biffA2)).gives(cleanSales[1])
	read(t, sales, "a.xls", biffBook(biff(0x022, words(1)), "S", biffHeader+biffA1)).gives("A1|2028-03-06|1234.5")
	read(t, sales+"source: {merged: fill}", "a.xls", biffBook("", "S", biffHeader+biffA1+biffLabels(2, "", "20240306", "1")+biff(0x0e5, words(1, 1, 2, 0, 0)))).
		gives(cleanSales[0], "A1|2024-03-06|1")
}

func TestSharedStringsRunOnThroughContinueRecords(t *testing.T) {
	table := biff(0x0fc, long(4), long(4), words(4), "\x00ab") +
		biff(0x03c, "\x01", wide("杭州"), words(1), "\x0c", words(1), long(3), "é"[1:], "ru") +
		biff(0x03c, "nsext", words(2), "\x01", wide("😀")[:2]) + biff(0x03c, "\x01", wide("😀")[2:]) + biff(0x03c, biffText("last"))
	cells := biffLabels(0, "id")
	for i := range 4 {
		cells += biff(0x0fd, words(i+1, 0, 0), long(i))
	}
	const feed = "columns: [{name: id, type: string}]"
	read(t, feed, "a.xls", biffBook(table, "S", cells)).gives("ab杭州", "©", "😀", "last")
	read(t, feed, "a.xls", biffBook(table, "S", cells+biff(0x0fd, words(9, 0, 0), long(4)))).fails("damaged")
}

func TestBinaryFormulasGiveTheirResultsAndNoPlaceholders(t *testing.T) {
	special := func(kind, value int) string { return words(kind, value, 0, 0xffff) }
	for name, c := range map[string]struct{ globals, cell, want string }{
		"number":           {"", biffFormula(1, 1, double(2.5), 2), "A|2.5"},
		"zero":             {biffCalculated, biffFormula(1, 1, double(0), 2), "A|0"},
		"text":             {"", biffFormula(1, 1, special(0, 0), 0) + biff(0x4bc, "shared") + biff(0x207, biffText("文")), "A|文"},
		"empty text":       {biffCalculated, biffFormula(1, 1, special(3, 0), 0), "A|null"},
		"truth":            {"", biffFormula(1, 1, special(1, 1), 0), "A|true"},
		"error":            {"", biffFormula(1, 1, special(2, 0x2a), 0), "A|#N/A"},
		"typed truth":      {"", biff(0x205, words(1, 1, 0, 0)), "A|false"},
		"typed error":      {"", biff(0x205, words(1, 1, 0, 0x107)), "A|#DIV/0!"},
		"a library's zero": {"", biffFormula(1, 1, double(0), 2), "line 2 format"},
		"a library's text": {"", biffFormula(1, 1, special(3, 0), 0), "line 2 format"},
		"no text":          {biffCalculated, biffFormula(1, 1, special(0, 0), 0), "line 2 format"},
		"uncalculated":     {biffCalculated, biff(0x05e, words(0)) + biffFormula(1, 1, double(0), 0), "line 2 format"},
	} {
		t.Run(name, func(t *testing.T) {
			read(t, "columns: [{name: id, type: string}, {name: v, type: string}]", "a.xls",
				biffBook(c.globals, "S", biffLabels(0, "id", "v")+biffLabels(1, "A")+c.cell)).gives(c.want)
		})
	}
}

func TestABinaryWorkbookThatCannotBeReadSaysWhy(t *testing.T) {
	whole, contained := biffBook("", "S", biffHeader+biffA1+biffA2), savedByLibreOffice(t, "xls")
	for size := len(biffBOF); size < len(whole); size += 7 {
		read(t, sales, "a.xls", whole[:size]).fails("cut or damaged")
	}
	renamed := func(name string) string {
		at := strings.Index(contained, wide("Workbook"))
		return contained[:at] + wide(name + strings.Repeat("\x00", 32))[:64] + words(2*len(name)+2) + contained[at+66:]
	}
	read(t, sales, "a.xls", biffBook(biff(0x02f, words(1)), "S", "")).fails("encrypted")
	read(t, sales, "a.xlsx", renamed("EncryptedPackage")).fails("encrypted")
	read(t, sales, "a.xls", renamed("Book")).fails("Excel 95")
	read(t, sales, "a.xls", biff(0x809, words(0, 0x10, 0, 0))+biffEOF).fails("Excel 95")
	read(t, sales, "a.xls", renamed("WordDocument")).fails("no workbook")
}

func FuzzBinaryWorkbook(f *testing.F) {
	fuzzFile(f, sales+"source: {merged: fill}", "a.xls", nil, savedByLibreOffice(f, "xls"),
		biffBook(biff(0x0fc, long(1), long(1), words(2), "\x00a")+biff(0x03c, "\x00b"), "S",
			biffHeader+biffA1+biffA2+biff(0x0fd, words(3, 0, 0), long(0))+biffFormula(3, 2, double(1), 0)+biff(0x0e5, words(1, 1, 2, 0, 0))))
}
