package ingest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/ingest/internal/xlsx"
)

// sheetRows gives each row of a workbook that holds anything, as its cells are stored.
func sheetRows(t *testing.T, book parts) (rows []string, err error) {
	archive, err := zip.OpenReader(saved(t, "book.xlsx", book.zip()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	opened, err := xlsx.Open(&archive.Reader)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	for _, one := range opened.Sheets {
		_, visit, unread := one.Read()
		if unread != nil {
			return nil, unread
		}
		err = errors.Join(err, visit(func(row *sheet.Row) error {
			if at := slices.Index(row.Kinds, sheet.Uncalculated); at >= 0 {
				return uncalculated(at)
			}
			rows = append(rows, fmt.Sprintf("%s %d %s", one.Name, row.Number, bytes.Join(row.Cells, []byte("|"))))
			return nil
		}))
	}
	return rows, err
}

func TestCellsAreReadAsStored(t *testing.T) {
	for cell, want := range map[string]string{
		"4.5999999999999996":                           "4.6",
		"0.30000000000000004":                          "0.3",
		"11.881723488680304":                           "11.881723488680304",
		"99999999999999.98":                            "99999999999999.98",
		"2956.0":                                       "2956",
		"1E-3":                                         "0.001",
		"110101199003071234":                           "110101199003071234",
		"1.10101199003071E+17":                         "110101199003071000",
		`<c s="5"><v>123</v></c>`:                      "000123",
		`<c s="6"><v>45356.5</v></c>`:                  "45356.50",
		`<c s="1"><v>45356</v></c>`:                    "2024-03-05",
		`<c s="4"><v>45356</v></c>`:                    "2024-03-05",
		`<c s="1"><v>45356.5</v></c>`:                  "2024-03-05 12:00:00",
		`<c s="2"><v>42583.4622222222</v></c>`:         "2016-08-01 11:05:36",
		`<c s="2"><v>45356.500005787035</v></c>`:       "2024-03-05 12:00:00.500",
		`<c s="2"><v>45356.99999999999</v></c>`:        "2024-03-06 00:00:00",
		`<c s="3"><v>0.79166666666666663</v></c>`:      "19:00:00",
		`<c s="7"><v>1.0625</v></c>`:                   "25:30:00",
		`<c s="1"><v>59</v></c>`:                       "1900-02-28",
		`<c s="1"><v>60</v></c>`:                       "1900-02-29",
		`<c s="1"><v>61</v></c>`:                       "1900-03-01",
		`<c s="1"><v>20240305</v></c>`:                 "20240305",
		`<c t="s"><v>1</v></c>`:                        "杭州",
		`<c t="s"><v>2</v></c>`:                        "a\rb_x0041_",
		`<c t="b"><v>1</v></c>`:                        "true",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:        "#DIV/0!",
		`<c><f>1+1</f><v>2</v></c>`:                    "2",
		`<x:c r="C1" t="str"><x:v> a </x:v></x:c><c/>`: "|| a ",
	} {
		if rows, err := sheetRows(t, workbook("S", grid(cell))); err != nil || !slices.Equal(rows, []string{"S 1 " + want}) {
			t.Errorf("%s reads as %q, %v; want %q", cell, rows, err, want)
		}
	}
}

func TestRowsFollowTheDateSystemAndTheirOwnNumbers(t *testing.T) {
	book := workbook("一", grid(`<c s="1"><v>43894</v></c>`), "二", grid("", "x")).
		with("xl/workbook.xml", "<workbookPr", `<workbookPr date1904="1"`).with(firstSheet, "<row>", `<row r="7">`)
	if rows, err := sheetRows(t, book); err != nil || !slices.Equal(rows, []string{"一 7 2024-03-05", "二 2 x"}) {
		t.Errorf("rows = %q, %v", rows, err)
	}
}

func TestADamagedWorkbookIsRefused(t *testing.T) {
	whole := func() parts { return workbook("S", grid("a", "b")) }
	lacking, emptied := whole(), whole()
	delete(lacking, firstSheet)
	emptied[firstSheet] = ""
	for name, book := range map[string]parts{
		"cut sheet":     whole().with(firstSheet, "</sheetData></worksheet>", ""),
		"cut strings":   whole().with("xl/sharedStrings.xml", "</sst>", ""),
		"unknown text":  workbook("S", grid(`<c t="s"><v>3</v></c>`)),
		"missing sheet": lacking,
		"empty sheet":   emptied,
	} {
		if _, err := sheetRows(t, book); err == nil || !strings.Contains(err.Error(), "cut or damaged") {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}
