package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
)

// cells reads each text as a cell of a column, and demands its value or "!" and a piece of its problem.
func cells(t *testing.T, source, column string, cases map[string]string) {
	t.Helper()
	feed := feedOf(t, fmt.Sprintf("source: {%s}\ncolumns: [{name: v, %s}]", source, column))
	for text, want := range cases {
		r := readPath(t, feed, "a.csv", saved(t, "a.csv", "n;v\n1;\""+text+"\"\n"))
		if piece, bad := strings.CutPrefix(want, "!"); !bad {
			r.gives(want)
		} else if got := r.rows[0]; got.fault != Invalid || !strings.Contains(got.problems[0][2], piece) || got.received[0] != text {
			t.Errorf("%q as {%s} gives %q %q, want a problem with %q", text, column, got, got.problems, piece)
		}
	}
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	cells(t, `decimal: "."`, "type: decimal, scale: 2", map[string]string{
		"1,234,567.80": "1234567.8", "1 234.5": "1234.5", "1'234": "1234", "12,34,567": "1234567", "+5": "5", ".5": "0.5", "5-": "-5",
		"￥１，２３４．５": "1234.5", "-$5": "-5", "5元": "5", "USD 5": "5", "(1,234.50)": "-1234.5", "−5": "-5", "1.5E3": "1500", "2.500": "2.5",
		"1.239": "!`round: true`", "12,5": "!`decimal`", "1,23,4": "!`decimal`", "(-5)": "!not a number", "NaN": "!not a number",
		"1e999999999": "!too large", "99999999999999999": "!`precision`",
	})
	cells(t, `decimal: ","`, "type: decimal, scale: 3", map[string]string{"1.234,5": "1234.5", "1,234": "1.234", "12.5": "!`decimal`"})
	cells(t, "", "type: decimal, scale: 3", map[string]string{"1,234": "!`decimal`", "1,234.5": "1234.5"})
	cells(t, "", "type: decimal, scale: 2, precision: 38, round: true", map[string]string{"-123456789012345678901234.565": "-123456789012345678901234.57"})
	cells(t, "", "type: decimal, scale: 2, precision: 5", map[string]string{"999.99": "999.99", "1000.00": "!`precision`", "1.239": "!`scale`"})
	cells(t, "", "type: int, nulls: [-200, NA]", map[string]string{
		"9007199254740993": "9007199254740993", "17850.0": "17850", "-200.0": "null", "NA": "null", "1.5": "!whole", "9223372036854775808": "!too large",
	})
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	const day = "2024-03-05"
	cells(t, "", "type: date", map[string]string{
		"2024/3/5": day, "2024.03.05": day, "2024年3月5日": day, "20240305": day, "5-Mar-24": day, "March 5, 2024": day, "2024-03-05 00:00:00": day,
		"25/03/2024": "2024-03-25", "05/03/2024": "!`format`", "2023-02-29": "!no such date", "9998-12-31": "!`nulls`",
		"2024-03-05 10:00": "!datetime", "45356": "!excel",
	})
	cells(t, "", `type: date, format: "%d/%m/%Y"`, map[string]string{"05/03/2024": day, "5/3/2024": day, day: day, "03/25/2024": "!no such date"})
	cells(t, "", "type: date, format: excel", map[string]string{"45356": day, "60": "!no such date"})
	const moment = "2024-03-05T15:04:00+01:00"
	cells(t, "", "type: datetime", map[string]string{
		"2024/3/5 15:04": moment, "2024年3月5日 下午3时4分": moment, "20240305150400": moment, "5 Mar 2024 3:04 PM": moment,
		"2024-03-05T14:04:00Z": moment, "2024-03-05 22:04:00 +0800": moment, "1709647440": "!epoch",
	})
	cells(t, "", "type: datetime, format: epoch", map[string]string{"1709647440": moment, "1709647440000": "!years"})
	cells(t, "", "type: datetime, format: epoch_ms", map[string]string{"1709647440500": "2024-03-05T15:04:00.5+01:00"})
}

func TestAClockChangeIsDecidedByItsKey(t *testing.T) {
	const skipped, repeated = "2024-03-31 02:30:00", "2024-10-27 02:30:00"
	cells(t, "", "type: datetime", map[string]string{skipped: "!`clock_change`", repeated: "!`clock_change`"})
	cells(t, "", "type: datetime, clock_change: earlier", map[string]string{skipped: "2024-03-31T01:30:00+01:00", repeated: "2024-10-27T02:30:00+02:00"})
	cells(t, "", "type: datetime, clock_change: later", map[string]string{skipped: "2024-03-31T03:30:00+02:00", repeated: "2024-10-27T02:30:00+01:00"})
}

func TestAStringStaysAsWrittenUnlessItsColumnAsks(t *testing.T) {
	cells(t, "", "type: string", map[string]string{" Ａb  １ ": "Ａb  １", "007": "007"})
	cells(t, "", "type: string, trim: false", map[string]string{" a ": " a "})
	cells(t, "", "type: string, normalize: [width, spaces, upper, accents]", map[string]string{" Ａb \n １e\u0301": "AB 1É"})
	cells(t, "", "type: string, normalize: no_spaces, replace: {男: M, 未知: ''}", map[string]string{"张 三": "张三", "男": "M", "男人": "男人", "未 知": "null"})
	cells(t, "", "type: int, strip: [E, kg], nulls: [NONE]", map[string]string{"49179E": "49179", "5 kg": "5", "E": "null", "NONE": "null", "5 g": "!not a number"})
}

func TestRepairsAreCountedByColumnAndTheTextIsKept(t *testing.T) {
	feed := strings.Replace(sales, "type: string", "type: string, replace: {B: A}", 1)
	r := read(t, feed, "a.csv", "id,day,amount\nB,2024-03-05,\"1,000\"\n A ,2024-03-05,$2\nA,2024-03-05,3.00\n")
	want := []control.RepairCount{{Column: "id", Repair: "trimmed", Values: 1}, {Column: "id", Repair: "replaced", Values: 1}, {Column: "amount", Repair: "number_format", Values: 2}}
	if r.Repaired != 2 || !slices.Equal(r.Details.Repairs, want) || r.rows[0].received[0] != "B" || len(r.rows[2].received) != 0 {
		t.Errorf("%d rows repaired: %v, with %v", r.Repaired, r.Details.Repairs, r.rows[0].received)
	}
}
