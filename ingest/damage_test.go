package ingest

import (
	"strings"
	"testing"
)

func TestNumbersThatASpreadsheetHasRounded(t *testing.T) {
	const lost = "!has rounded"
	cells(t, "", "type: string", map[string]string{"2.02601E+15": lost, "6,22202E+18": lost, "2E+15": lost, "1.38E+10": lost, "1.23456789012E+11": lost, "2E15": "2E15", "1.5E+03": "1.5E+03"})
	cells(t, "", "type: int", map[string]string{"2.02601E+15": lost, "2.02601E15": lost, "1.23456789012E+11": "123456789012"})
	cells(t, "", "type: decimal, scale: 2", map[string]string{"1.23457E+11": lost, "1.5E11": "150000000000"})
	cells(t, "", "type: int, round: true", map[string]string{"2.02601E+15": "2026010000000000"})
	cells(t, "", "type: float", map[string]string{"2.02601E+15": "2.02601e+15"})
}

func TestChineseMagnitudesAreExact(t *testing.T) {
	cells(t, "", "type: decimal, scale: 2", map[string]string{
		"1.1万": "11000", "-0.07亿元": "-7000000", "¥1,234.567891 万": "12345678.91", "1亿200万": "102000000", "3万亿": "3000000000000", "2千万": "20000000",
		"1万5": "!not a number", "万": "!not a number", "0.0000001万": "!`round: true`",
	})
}

func TestCurrencies(t *testing.T) {
	cells(t, "", "type: int, currency: cny", map[string]string{"¥5": "5", "5元": "5", "RMB 5": "5", "CNY5": "5", "5": "5", "$5": "!`currency`", "5美元": "!`currency`", "CHF 5": "!`currency`"})
	cells(t, "", "type: int, currency: HKD", map[string]string{"$5": "5", "HK$5": "5", "US$5": "!`currency`"})
	cells(t, "", "type: int, currency: CHF", map[string]string{"5 CHF": "5", "5 BOX": "!not a number"})
	cells(t, "", "type: int", map[string]string{"5 TOP": "!not a number"})
	const amounts = "columns: [{name: v, type: int}]"
	read(t, amounts, "a.csv", "v\n¥5\n6元\nRMB7\n8\n").doubts()
	read(t, amounts, "a.csv", "v\n$5\n"+strings.Repeat("1\n", 2*pieceRecords)+"€6\n").doubts("EUR and USD")
}

func TestTwoDigitYears(t *testing.T) {
	cells(t, "", "type: date", map[string]string{"15-NOV-49": "2049-11-15", "15-NOV-50": "!`century`", "15-NOV-68": "!`century`", "15-NOV-69": "1969-11-15"})
	cells(t, "", "type: date, century: 1900", map[string]string{"15-NOV-61": "1961-11-15", "15-NOV-05": "1905-11-15", "2005-11-15": "2005-11-15"})
	cells(t, "", `type: date, format: "%d/%m/%y"`, map[string]string{"15/11/61": "!`century`", "15/11/24": "2024-11-15"})
	cells(t, "", `type: date, format: "%d/%m/%y", century: 1900`, map[string]string{"15/11/61": "1961-11-15", "29/02/00": "!no such"})
	cells(t, "", `type: date, format: "%y%m%d", century: 2000`, map[string]string{"991231": "2099-12-31"})
}

func TestDatesWithoutAYear(t *testing.T) {
	cells(t, "", `type: date, format: "2024年%m月%d日"`, map[string]string{"02月29日": "2024-02-29", "3月5日": "2024-03-05", "2023-03-05": "2023-03-05"})
	cells(t, "", `type: date, format: "%d/%m 2023"`, map[string]string{"05/03": "2023-03-05", "29/02": "!no such"})
	read(t, "columns: [{name: day, type: date, from: [y, d]}]", "a.csv", "y,d\n2024,3月5日\n2024,03-05\n2024年,3月5日\n2024,Mar 5\n2024,3/25\n2024,3/5\n,03-05\n").
		gives("2024-03-05", "2024-03-05", "2024-03-05", "2024-03-05", "2024-03-25", "line 7 day ambiguous", "line 8 day type")
}

func TestDatesThatStandForNoEnd(t *testing.T) {
	cells(t, "", "type: date", map[string]string{
		"99991231": "2299-12-31", "4712-12-31": "2299-12-31", "3000-01-01": "2299-12-31", "9999-12-31 23:59:59": "2299-12-31", "2299-12-31": "2299-12-31",
		"0001-01-01": "1900-01-01", "1899-12-30": "1900-01-01", "1899-12-29": "!outside the years", "2998-12-31": "!outside the years",
	})
	cells(t, "", "type: datetime", map[string]string{"9999-12-31 23:59:59.9999999": "2299-12-31T00:00:00+01:00", "1899-12-30 08:30:00": "!outside the years"})
	for _, column := range []string{"type: date", "type: datetime", "type: datetime, format: '%d/%m/%Y'"} {
		cells(t, "", column, map[string]string{"-2024-03-05 00:00:00": "!a year BC", "-2024-03-05 00:00:00.000000000Z": "!a year BC", "2024-03-05 00:00:00+00 BC": "!a year BC"})
	}
	cells(t, "", "type: date, nulls: [9999-12-31]", map[string]string{"99991231": "null", "2999-12-31": "2299-12-31"})
	read(t, "columns: [{name: day, type: date}]\ntime: day", "a.csv", "day\n99991231\n0001-01-01\n").gives("line 2 day range", "line 3 day range")
}

func TestAPatternCutsOutTheValue(t *testing.T) {
	const column = `type: decimal, scale: 2, nulls: ["无"], pattern: '(?P<value>[\d.]+)(元)?（.*）'`
	cells(t, "", column, map[string]string{"12.50元（含税）": "12.5", "无": "null", "12.50": "!does not match", "1.2.3（x）": "!`decimal`"})
	cells(t, "", `type: decimal, scale: 2, pattern: '.*?(?P<value>[\d.]+).*'`, map[string]string{"1,200.50（含税）": "!only a part", "1.5万": "!only a part", "-7 net": "!only a part", "7, net": "7"})
	stored := RecordOf(1, []string{"12.50"})
	stored.Stored = true
	readInput(t, feedOf(t, "columns: [{name: v, "+column+"}]"), Listed("DW", stored)).gives("12.5")
}

func TestAMonthThatASpreadsheetMayHaveShortened(t *testing.T) {
	cells(t, "", `type: date, format: "%Y.%m"`, map[string]string{"2020.1": "!last zero", "2020.10": "2020-10-01", "2020.01": "2020-01-01", "2020.2": "2020-02-01"})
	cells(t, "", `type: date, format: "%Y.%-m"`, map[string]string{"2020.1": "2020-01-01", "2020.10": "2020-10-01"})
}
