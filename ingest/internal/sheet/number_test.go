package sheet

import "testing"

func TestNumbersLoseBinaryNoiseButNoDigits(t *testing.T) {
	for stored, want := range map[string]string{
		"0.30000000000000004":  "0.3",
		"1234.5599999999999":   "1234.56",
		"-2.50":                "-2.5",
		"7.0":                  "7",
		"1.5E-7":               "0.00000015",
		"1.2E+3":               "1200",
		"12345678901234567890": "12345678901234567890",
		"10000000000000.01":    "10000000000000.01",
		"0.3333333333333333":   "0.3333333333333333",
	} {
		if got, kind := appendNumber(nil, []byte(stored)); string(got) != want || kind != Number {
			t.Errorf("%s: got %s of kind %v, want %s", stored, got, kind, want)
		}
	}
	for _, stored := range []string{"-", "1,5", "1.2.3"} {
		if got, kind := appendNumber(nil, []byte(stored)); string(got) != stored || kind != Text {
			t.Errorf("%s: got %s of kind %v, want it as text", stored, got, kind)
		}
	}
}

func TestFormatCodesTellDatesFromNumbers(t *testing.T) {
	for code, want := range map[string]Style{
		`yyyy"年"m"月"d"日"`:        {Date: true},
		`[$-409]mmm`:             {Date: true},
		`m/d/yy\ h:mm AM/PM`:     {Date: true, Clock: true},
		`mm:ss.0`:                {Clock: true},
		`[h]:mm`:                 {Clock: true},
		`[mm]`:                   {Clock: true},
		`000000`:                 {digits: 6},
		`General" days"`:         {},
		`[Red]0.00;[$USD]\-0.00`: {places: 2},
		`0.00%`:                  {},
		`#,##0.0,`:               {},
		`_(* #,##0.000_)`:        {places: 3},
		`#,##0\ \d`:              {},
		`0.00E+00`:               {},
		`@`:                      {},
	} {
		if got := StyleOfCode(code); got != want {
			t.Errorf("%s: got %+v, want %+v", code, got, want)
		}
	}
}
