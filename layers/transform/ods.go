package transform

import (
	"fmt"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// ODSDefinition is what follows the name in CREATE TABLE for ODS_TMP. The table is read a few times and dropped,
// so only what shrinks at little cost is compressed, and each part is one file.
func (p *Plan) ODSDefinition() string {
	const raw, rising = " CODEC(NONE)", " CODEC(Delta, LZ4)"
	codecs := map[string]string{"_row": rising, "_line": rising, "_hash": raw, "_key": raw}
	for _, column := range p.Feed.Columns {
		if feedtable.Packs(&column.Field) {
			codecs[column.Name] = " CODEC(T64)"
		} else if !column.Type.Textual() {
			codecs[column.Name] = raw
		}
	}
	return fmt.Sprintf("(%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, %s", p.odsColumns(codecs), feedtable.Unmerged)
}

// ODSInMemory is ODSDefinition for a table in ClickHouse's memory.
func (p *Plan) ODSInMemory() string { return fmt.Sprintf("(%s) ENGINE = Memory", p.odsColumns(nil)) }

func (p *Plan) odsColumns(codecs map[string]string) string {
	var columns []string
	for _, column := range ingest.Schema(p.Feed) {
		columns = append(columns, warehouse.Name(column.Name)+" "+column.Type+codecs[column.Name])
	}
	if p.KeyIsDeclared() {
		columns = append(columns, "_key UInt128 MATERIALIZED "+p.KeyHash()+codecs["_key"])
	}
	return strings.Join(columns, ", ")
}
