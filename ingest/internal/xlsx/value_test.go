package xlsx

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
	for code, want := range map[string]style{
		`yyyy"年"m"月"d"日"`:        {date: true},
		`[$-409]mmm`:             {date: true},
		`m/d/yy\ h:mm AM/PM`:     {date: true, clock: true},
		`mm:ss.0`:                {clock: true},
		`[h]:mm`:                 {clock: true},
		`[mm]`:                   {clock: true},
		`000000`:                 {digits: 6},
		`General" days"`:         {},
		`[Red]0.00;[$USD]\-0.00`: {},
		`#,##0\ \d`:              {},
		`0.00E+00`:               {},
		`@`:                      {},
	} {
		if got := styleOfCode(code); got != want {
			t.Errorf("%s: got %+v, want %+v", code, got, want)
		}
	}
}

func TestEscapedCharactersAreReadOnce(t *testing.T) {
	for stored, want := range map[string]string{"a_x000D__x000A_b": "a\r\nb", "_xD83D__xDE00_": "😀", "_x005F_x000D_": "_x000D_", "size_x12_": "size_x12_"} {
		if got := unescape([]byte(stored)); string(got) != want {
			t.Errorf("%s: got %q, want %q", stored, got, want)
		}
	}
}
