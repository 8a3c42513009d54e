// Package migrations holds the schemas that all feeds share. Each file is safe to run twice.
package migrations

import "embed"

// Files has a folder for each store: postgres and clickhouse.
//
//go:embed postgres clickhouse
var Files embed.FS
