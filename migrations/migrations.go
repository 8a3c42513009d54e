// Package migrations holds the schemas that all feeds share. Each file is safe to run twice.
package migrations

import (
	"embed"
	"io/fs"
)

// Files has a folder for each store: postgres and clickhouse.
//
//go:embed postgres clickhouse
var Files embed.FS

// Format is the newest version of a store's schema.
func Format(store string) uint {
	files, _ := fs.Glob(Files, store+"/*.up.sql") // the pattern is valid
	return uint(len(files))
}
