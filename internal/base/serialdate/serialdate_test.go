package serialdate

import (
	"math"
	"testing"
)

func TestSerialsReadAsASpreadsheetShowsThem(t *testing.T) {
	date, clock, both := Style{Date: true}, Style{Clock: true}, Style{Date: true, Clock: true}
	for _, c := range []struct {
		style    Style
		serial   float64
		date1904 bool
		want     string
	}{
		{date, 1, false, "1900-01-01"},
		{date, 59, false, "1900-02-28"},
		{date, 60, false, "1900-02-29"},
		{date, 61, false, "1900-03-01"},
		{date, 0, true, "1904-01-01"},
		{date, 2958465, false, "9999-12-31"},
		{date, 45292.5, false, "2024-01-01 12:00:00"},
		{both, 45292.9999999999, false, "2024-01-02 00:00:00"},
		{both, 45292 + 0.25/86400, false, "2024-01-01 00:00:00.250"},
		{clock, 1.5, false, "36:00:00"},
		{clock, 45292.5, false, "2024-01-01 12:00:00"},
		{date, -1, false, ""},
		{date, 2958466, false, ""},
		{date, math.NaN(), false, ""},
	} {
		if got, ok := c.style.Append(nil, c.serial, c.date1904); string(got) != c.want || ok != (c.want != "") {
			t.Errorf("%v as %+v: got %q, %t, want %q", c.serial, c.style, got, ok, c.want)
		}
	}
}
