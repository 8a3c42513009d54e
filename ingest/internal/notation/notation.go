// Package notation reads the settings of a feed that must mean the same to every kind of source.
package notation

import (
	"strings"
)

var listSigns = strings.NewReplacer("[*]", "", "[]", "")

// Steps splits a path into a document at slashes if it has any, and else at dots. JSONPath's $ and [*] mean nothing.
func Steps(path string) []string {
	separator := '.'
	if strings.Contains(path, "/") {
		separator = '/'
	}
	return strings.FieldsFunc(listSigns.Replace(strings.TrimPrefix(path, "$")), func(r rune) bool { return r == separator })
}
