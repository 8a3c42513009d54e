package layers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// durable tables survive a power cut. Staged tables need it too, since publishing only links their files.
	durable = "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1"
	// unmerged tables are read once or twice and then dropped, so merging them is waste.
	unmerged = "max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000"
	// packed drops the bits that a block's numbers have in common, which leaves less to compress and to write.
	packed = " CODEC(T64, LZ4)"
)

// definitions has what follows the name in CREATE TABLE, up to the last setting, for each of a feed's tables.
type definitions struct{ rows, keys, tombstones string }

func definitionsOf(shape control.Shape, zone *time.Location) definitions {
	clock := &project.Field{Name: loadedAt, Type: project.DateTime, Required: true}
	var columns []string
	for _, field := range shape.Fields {
		columns = append(columns, storedColumn(&field, zone))
		if field.Name == shape.Time {
			clock = &field
		}
	}
	if shape.Time == "" {
		columns = append(columns, storedColumn(clock, zone))
	}
	timeName, timeType := warehouse.Name(clock.Name), warehouse.BaseType(clock, zone)
	return definitions{
		rows: fmt.Sprintf(`(%s, _attempt UInt32, _file UInt32, _row UInt64`+packed+`, INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree PARTITION BY toYYYYMM(%s) ORDER BY (%s) SETTINGS allow_nullable_key = 1, %s`,
			strings.Join(columns, ", "), timeName, cmp.Or(warehouse.Names(shape.Index...), timeName), durable),
		// Half of the key's hash is enough to find it by, and sorts several times faster than the whole.
		keys: fmt.Sprintf(`(_key UInt128 CODEC(NONE), _hash UInt64 CODEC(NONE), _time %s`+packed+`, _attempt UInt32, _file UInt32, _row UInt64`+packed+`,
			_origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64, INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree ORDER BY toUInt64(_key) SETTINGS %s`, timeType, durable),
		tombstones: fmt.Sprintf(`(_time %s, _attempt UInt32, _row UInt64, _by_attempt UInt32, _by_file UInt32,
			INDEX by_attempt _by_attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree PARTITION BY toYYYYMM(_time) ORDER BY (_time, _attempt, _row) SETTINGS %s`, timeType, durable),
	}
}

func columnDefinition(field *project.Field, zone *time.Location) string {
	if field.Required {
		return warehouse.Name(field.Name) + " " + warehouse.BaseType(field, zone)
	}
	return warehouse.Name(field.Name) + " " + warehouse.NullableType(field, zone)
}

// storedColumn is columnDefinition for a lasting table.
func storedColumn(field *project.Field, zone *time.Location) string {
	if packs(field) {
		return columnDefinition(field, zone) + packed
	}
	return columnDefinition(field, zone)
}

// packs tells whether a field is stored as a whole number of up to 64 bits.
func packs(field *project.Field) bool {
	return field.Type.Temporal() || field.Type.Exact() && field.Precision <= 18
}

func create(table warehouse.Table, definition string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s %s", table, definition)
}

// createHeap makes a scratch table whose rows have no order.
func createHeap(table warehouse.Table, columns ...string) string {
	return create(table, fmt.Sprintf("(%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS %s", strings.Join(columns, ", "), unmerged))
}

// createLike makes a staged table whose parts can be attached to target.
func (l *Loader) createLike(ctx context.Context, staged, target warehouse.Table) error {
	return l.warehouse.CreateLike(ctx, staged, target, "allow_nullable_key = 1, "+durable+", "+unmerged)
}
