package ingest

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf16"
)

// words writes 16-bit numbers as BIFF and DBF have them.
func words(numbers ...int) string {
	var out []byte
	for _, n := range numbers {
		out = binary.LittleEndian.AppendUint16(out, uint16(n))
	}
	return string(out)
}

func long(n int) string { return words(n, n>>16) }

func double(n float64) string {
	return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(n)))
}

func biff(kind int, data ...string) string {
	return words(kind, len(strings.Join(data, ""))) + strings.Join(data, "")
}

func wide(text string) (out string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		out += words(int(unit))
	}
	return out
}

func biffText(text string) string { return words(len(wide(text))/2) + "\x01" + wide(text) }

func biffLabels(row int, texts ...string) (records string) {
	for column, text := range texts {
		if text != "" {
			records += biff(0x204, words(row, column, 0), biffText(text))
		}
	}
	return records
}

func biffFormula(row, column int, result string, flags int) string {
	return biff(0x006, words(row, column, 0), result, words(flags, 0, 0, 0))
}

var (
	biffBOF        = biff(0x809, words(0x600, 5, 0, 0, 0, 0, 0, 0))
	biffEOF        = biff(0x00a)
	biffCalculated = biff(0x1c1, words(0x1c1, 0), long(124519))
)

// biffBook is a workbook's stream without its container. It takes a name and the records of each sheet, and
// hides those whose name starts with a dot. Its styles are 1 date, 2 two places, and 3 a Chinese date.
func biffBook(globals string, sheets ...string) string {
	head := biffBOF + biff(0x41e, words(164), biffText(`yyyy"年"m"月"d"日"`))
	for _, format := range []int{0, 14, 2, 164} {
		head += biff(0x0e0, words(0, format))
	}
	var list, body string
	for range 2 { // the first round only measures the list
		start := len(head + list + globals + biffEOF)
		list, body = "", ""
		for i := 0; i < len(sheets); i += 2 {
			list += biff(0x085, long(start+len(body)), words(strings.Count(sheets[i][:1], ".")), biffText(sheets[i])[:1], "\x01", wide(sheets[i]))
			body += biffBOF + sheets[i+1] + biffEOF
		}
	}
	return head + list + globals + biffEOF + body
}
