package archive

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const recentBits = 6

// valueMaker turns one vector's bytes into Parquet's values, which share them. It stores each in place, since passing one on costs more than making it.
type valueMaker struct {
	column, width   int
	float, optional bool
	// recent saves marking a repeated value of an optional column as present again, which is dear.
	recent [1 << recentBits]struct {
		key   shortValue
		value parquet.Value
	}
}

// shortValue is a value of 1 to 8 bytes.
type shortValue struct {
	bits uint64
	size int
}

func newValueMaker(column int, vector *warehouse.Vector) *valueMaker {
	return &valueMaker{column: column, width: vector.Width(), float: vector.Definition().Layout == coltype.LayoutFloat64, optional: !vector.Required}
}

func (m *valueMaker) set(value *parquet.Value, raw []byte, null bool) {
	switch {
	case null:
		*value = parquet.NullValue()
	case !m.optional || len(raw) == 0 || len(raw) > 8 || cap(raw) < 8:
		m.convert(value, raw)
	default:
		const scatter = 0x9E3779B97F4A7C15
		key := shortValue{binary.LittleEndian.Uint64(raw[:8]) << (64 - 8*len(raw)), len(raw)}
		slot := &m.recent[key.bits*scatter>>(64-recentBits)]
		if slot.key != key {
			slot.key = key
			m.convert(&slot.value, raw)
		}
		*value = slot.value
	}
}

func (m *valueMaker) convert(value *parquet.Value, raw []byte) {
	switch {
	case m.width == 0:
		*value = parquet.ByteArrayValue(raw)
	case m.width == 1:
		*value = parquet.BooleanValue(raw[0] != 0)
	case m.width == 4:
		*value = parquet.Int32Value(int32(binary.LittleEndian.Uint32(raw)))
	case m.width == wideDecimal:
		bigEndian := slices.Clone(raw)
		slices.Reverse(bigEndian)
		*value = parquet.FixedLenByteArrayValue(bigEndian)
	case m.float:
		*value = parquet.DoubleValue(math.Float64frombits(binary.LittleEndian.Uint64(raw)))
	default:
		*value = parquet.Int64Value(int64(binary.LittleEndian.Uint64(raw)))
	}
	if m.optional {
		*value = value.Level(0, 1, m.column)
	}
}
