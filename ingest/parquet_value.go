package ingest

import (
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
)

const secondsPerDay = 86400

// formatter writes a Parquet value as text that the typing path reads back exactly.
type formatter func(out []byte, value parquet.Value) []byte

// formatterOf gives nil for a type that has no such text.
func formatterOf(t parquet.Type) (spell formatter, number bool) {
	var logical parquetformat.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *parquetformat.DecimalType:
		if logical.Scale < 0 || logical.Scale > coltype.MaxNumberBytes {
			return nil, false
		}
		return func(out []byte, v parquet.Value) []byte {
			return append(out, decimal.NewFromBigInt(unscaled(v), -logical.Scale).StringFixed(logical.Scale)...)
		}, true
	case *parquetformat.DateType:
		return func(out []byte, v parquet.Value) []byte {
			return sinceEpoch(int64(v.Int32())*secondsPerDay, time.Second).AppendFormat(out, time.DateOnly)
		}, false
	case *parquetformat.TimeType:
		return momentFormatter(logical.Unit, "15:04:05.999999999"), false
	case *parquetformat.TimestampType:
		if logical.IsAdjustedToUTC {
			return momentFormatter(logical.Unit, time.RFC3339Nano), false
		}
		return momentFormatter(logical.Unit, time.DateTime+".999999999"), false
	case *parquetformat.UUIDType:
		return func(out []byte, v parquet.Value) []byte { return append(out, uuid.UUID(v.ByteArray()).String()...) }, false
	case *parquetformat.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(out []byte, v parquet.Value) []byte { return strconv.AppendUint(out, uint64(v.Uint32()), 10) }, true
		} else if !logical.IsSigned {
			return func(out []byte, v parquet.Value) []byte { return strconv.AppendUint(out, v.Uint64(), 10) }, true
		}
	}
	return physicalFormatters[t.Kind()], t.Kind() == parquet.Float || t.Kind() == parquet.Double
}

var physicalFormatters = map[parquet.Kind]formatter{
	parquet.Boolean: func(out []byte, v parquet.Value) []byte { return strconv.AppendBool(out, v.Boolean()) },
	parquet.Int32:   func(out []byte, v parquet.Value) []byte { return strconv.AppendInt(out, integerOf(v), 10) },
	parquet.Int64:   func(out []byte, v parquet.Value) []byte { return strconv.AppendInt(out, integerOf(v), 10) },
	parquet.Float: func(out []byte, v parquet.Value) []byte {
		return strconv.AppendFloat(out, float64(v.Float()), 'f', -1, 32)
	},
	parquet.Double:            func(out []byte, v parquet.Value) []byte { return strconv.AppendFloat(out, v.Double(), 'f', -1, 64) },
	parquet.ByteArray:         func(out []byte, v parquet.Value) []byte { return append(out, v.ByteArray()...) },
	parquet.FixedLenByteArray: func(out []byte, v parquet.Value) []byte { return append(out, v.ByteArray()...) },
	// Hive and Spark store an instant as its nanosecond of the day and its Julian day.
	parquet.Int96: func(out []byte, v parquet.Value) []byte {
		const julian1970 = 2440588
		words := v.Int96()
		instant := time.Unix((int64(words[2])-julian1970)*secondsPerDay, int64(words[1])<<32|int64(words[0]))
		return instant.UTC().AppendFormat(out, time.RFC3339Nano)
	},
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// unscaled reads a decimal's digits, which are an integer or big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(integerOf(v))
	}
	digits := v.ByteArray()
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n
}

func momentFormatter(unit parquetformat.TimeUnit, layout string) formatter {
	tick := unit.Value.Duration()
	return func(out []byte, v parquet.Value) []byte {
		return sinceEpoch(integerOf(v), tick).AppendFormat(out, layout)
	}
}

func sinceEpoch(ticks int64, tick time.Duration) time.Time {
	perSecond := int64(time.Second / tick)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(tick)).UTC()
}
