// Package notation reads the settings of a feed that must mean the same to every kind of source.
package notation

import (
	"math"
	"strings"
	"time"
)

// EpochUnits gives the power of ten that turns a count in each epoch `format` into seconds.
var EpochUnits = map[string]int32{"%s": 0, "epoch": 0, "%Q": -3, "epoch_ms": -3}

var listSigns = strings.NewReplacer("[*]", "", "[]", "")

// Steps splits a path into a document at slashes if it has any, and else at dots. JSONPath's $ and [*] mean nothing.
func Steps(path string) []string {
	separator := '.'
	if strings.Contains(path, "/") {
		separator = '/'
	}
	return strings.FieldsFunc(listSigns.Replace(strings.TrimPrefix(path, "$")), func(r rune) bool { return r == separator })
}

// Tick is the unit of a format that counts from 1970, and 0 for any other.
func Tick(format string) time.Duration {
	if unit, epoch := EpochUnits[format]; epoch {
		return time.Duration(math.Pow10(9 + int(unit)))
	}
	return 0
}
