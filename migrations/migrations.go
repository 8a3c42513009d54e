// Package migrations holds the schemas that all feeds share. Each file is safe to run twice.
package migrations

import (
	"embed"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// Files has a folder for each store: postgres and clickhouse.
//
//go:embed postgres clickhouse
var Files embed.FS

// Format is the newest version of a store's schema.
func Format(store string) uint {
	files, _ := fs.Glob(Files, store+"/*.up.sql") // the pattern is valid
	number, _, _ := strings.Cut(path.Base(files[len(files)-1]), "_")
	version, _ := strconv.ParseUint(number, 10, 32) // golang-migrate refuses a file without one
	return uint(version)
}
