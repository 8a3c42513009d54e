package ingest

import (
	"bytes"
	"cmp"
)

// value is one typed cell.
type value struct {
	// An int, a scaled decimal, a bool, a day or a microsecond is a sign and a 128-bit magnitude.
	negative  bool
	high, low uint64
	float     float64
	text      []byte

	null bool
	// plain tells whether Spelling gives the received text back.
	plain   bool
	repairs repair
}

func (v *value) setInt(n int64) {
	v.negative, v.high, v.low = n < 0, 0, uint64(n)
	if n < 0 {
		v.low = -v.low
	}
}

// compare orders two values of one column.
func (v *value) compare(other *value) int {
	magnitude := cmp.Or(cmp.Compare(v.high, other.high), cmp.Compare(v.low, other.low))
	switch {
	case v.negative && other.negative:
		return -magnitude
	case v.negative:
		return -1
	case other.negative:
		return 1
	}
	return cmp.Or(magnitude, cmp.Compare(v.float, other.float), bytes.Compare(v.text, other.text))
}

// problem is what is wrong with a cell. It never quotes the cell, which may be masked.
type problem struct{ rule, message string }

var noValue = &problem{"required", "a value is required"}

// nullWords often stand for no value among numbers and dates. A profile proposes them, and a load never assumes so.
var nullWords = []string{
	"NA", "N/A", "n/a", "na", "#N/A", "NULL", "null", "Null", "None", "none", "NaN", "nan", "NaT", `\N`,
	"-", "--", "—", "/", "?", "无", "未知", "暂无", "0000-00-00", "0000-00-00 00:00:00", "9999-12-31",
}

func typeProblem(message string) *problem { return &problem{"type", message} }

// repair is a set of ways in which a value was mended.
type repair uint16

const (
	repairTrim repair = 1 << iota
	repairWidth
	repairNumber
	repairRound
	repairDefault
	repairNormalize
	repairStrip
	repairReplace
	repairClock
)

var repairNames = [...]string{"trimmed", "width", "number_format", "rounded", "default", "normalized", "stripped", "replaced", "clock_change"}
