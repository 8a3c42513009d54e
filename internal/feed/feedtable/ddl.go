package feedtable

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// Durable tables survive a power cut. Staged tables need it too, since publishing only links their files.
	Durable = "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1"
	// Unmerged tables are read once or twice and then dropped, so merging them is waste.
	Unmerged = "max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000"
	// packed drops the bits that a block's numbers have in common, which leaves less to compress and to write.
	packed = " CODEC(T64, LZ4)"
)

// Definitions has what follows the name in CREATE TABLE, up to the last setting, for each of a feed's tables.
type Definitions struct{ Rows, Keys, Tombstones string }

// DefinitionsOf lays out the tables of a schema.
func DefinitionsOf(schema control.Schema, zone *time.Location) Definitions {
	clock := &project.Field{Name: LoadedAt, Type: coltype.DateTime, Required: true}
	var columns []string
	for _, field := range schema.Fields {
		columns = append(columns, StoredColumn(&field, zone))
		if field.Name == schema.Time {
			clock = &field
		}
	}
	if schema.Time == "" {
		columns = append(columns, StoredColumn(clock, zone))
	}
	timeName, timeType := warehouse.Name(clock.Name), warehouse.BaseType(clock, zone)
	span := ""
	if schema.History {
		span = ", _from Date32" + packed + ", _to Date32" + packed
	}
	return Definitions{
		Rows: fmt.Sprintf(`(%s, _attempt UInt32, _file UInt32, _row UInt64`+packed+`, INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree PARTITION BY toYYYYMM(%s) ORDER BY (%s) SETTINGS allow_nullable_key = 1, %s`,
			strings.Join(columns, ", "), timeName, cmp.Or(warehouse.Names(schema.Index...), timeName), warehouse.SmallBuffers+Durable),
		// Half of the key's hash is enough to find it by, and sorts several times faster than the whole.
		Keys: fmt.Sprintf(`(_key UInt128 CODEC(NONE), _hash UInt64 CODEC(NONE), _time %s`+packed+`, _attempt UInt32, _file UInt32, _row UInt64`+packed+`,
			_origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64%s, INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree ORDER BY toUInt64(_key) SETTINGS %s`, timeType, span, Durable),
		Tombstones: fmt.Sprintf(`(_time %s, _attempt UInt32, _row UInt64, _by_attempt UInt32, _by_file UInt32,
			INDEX by_attempt _by_attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree PARTITION BY toYYYYMM(_time) ORDER BY (_time, _attempt, _row) SETTINGS %s`, timeType, Durable),
	}
}

// ColumnDefinition is a field's name and type.
func ColumnDefinition(field *project.Field, zone *time.Location) string {
	if field.Required {
		return warehouse.Name(field.Name) + " " + warehouse.BaseType(field, zone)
	}
	return warehouse.Name(field.Name) + " " + warehouse.NullableType(field, zone)
}

// StoredColumn is ColumnDefinition for a lasting table.
func StoredColumn(field *project.Field, zone *time.Location) string {
	if Packs(field) {
		return ColumnDefinition(field, zone) + packed
	}
	return ColumnDefinition(field, zone)
}

// Packs tells whether a field is stored as a whole number of up to 64 bits.
func Packs(field *project.Field) bool {
	return field.Type.Temporal() || field.Type.Exact() && field.Precision <= coltype.NarrowPrecision
}

// Create makes a table unless it exists.
func Create(table warehouse.Table, definition string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s %s", table, definition)
}

// CreateHeap makes a scratch table whose rows have no order.
func CreateHeap(table warehouse.Table, columns ...string) string {
	return Create(table, fmt.Sprintf("(%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS %s", strings.Join(columns, ", "), Unmerged))
}

// SurrogatesDefinition has no attempt: a key keeps its number for good, through updates, deletes and undos, so the table stands outside every snapshot.
const SurrogatesDefinition = "(_key UInt128 CODEC(NONE), _number Int64) ENGINE = MergeTree ORDER BY toUInt64(_key) SETTINGS " + Durable

// ClaimsDefinition has, for a key, the file that spoke of it on a business day, what that said, and the hash and the `version` of its row.
const ClaimsDefinition = `(_key UInt128 CODEC(NONE), _hash UInt64 CODEC(NONE), _version String, _says UInt8, _day Date32, _attempt UInt32, _file UInt32,
	_origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64` + packed + `, INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
	ENGINE = MergeTree ORDER BY toUInt64(_key) SETTINGS ` + Durable

// ViewOf is the statement that shows a snapshot to readers. The view's comment is a digest of
// it, by which a view that has fallen behind the ledger is known.
func (t Tables) ViewOf(schema control.Schema, s control.Snapshot) (statement, digest string) {
	t = t.Under(&schema)
	t.Feed = StoredFeed(t.Feed, schema)
	query := t.LiveRows(s, t.PublishedColumns())
	types := warehouse.List(t.Feed.Fields, func(field *project.Field) string { return ColumnDefinition(field, t.Feed.Zone) })
	digest = fmt.Sprintf("mark %d, %.6x", s.Mark, sha256.Sum256([]byte(query+types)))
	return fmt.Sprintf("CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s",
		t.View, query, warehouse.Text(digest)), digest
}
