package sheet

import (
	"bytes"
	"math"
	"strconv"
)

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

// appendNumber writes a stored number in plain digits, without binary noise. Whole digits
// stay as they are stored, however many.
func appendNumber(out, stored []byte) ([]byte, Kind) {
	whole, fraction, _ := bytes.Cut(stored, []byte("."))
	fraction = bytes.TrimRight(fraction, "0")
	if digits := bytes.TrimPrefix(whole, []byte("-")); len(digits) > 0 && allDigits(digits) && allDigits(fraction) {
		if len(fraction) == 0 {
			return append(out, whole...), Number
		}
		if len(digits)+len(fraction) <= 13 {
			return append(out, stored[:len(whole)+1+len(fraction)]...), Number
		}
	}
	number, err := strconv.ParseFloat(string(stored), 64)
	if err != nil {
		return append(out, stored...), Text
	}
	// A spreadsheet shows 15 digits. If those end in zeros, the rest is left over from arithmetic.
	// Past 1e11 the rest may be cents.
	var scratch [32]byte
	if shown := strconv.AppendFloat(scratch[:0], number, 'e', 14, 64); math.Abs(number) < 1e11 && bytes.Contains(shown, []byte("00e")) {
		number, _ = strconv.ParseFloat(string(shown), 64) // it was just formatted
	}
	return strconv.AppendFloat(out, number, 'f', -1, 64), Number
}

func allDigits(text []byte) bool {
	for _, b := range text {
		if b-'0' > 9 {
			return false
		}
	}
	return true
}
