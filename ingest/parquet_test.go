package ingest

import (
	"bytes"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

type parquetSale struct {
	ID     string `parquet:"id,dict"`
	Day    int32  `parquet:"day,date"`
	Amount int64  `parquet:"amount,decimal(2:18)"`
}

var salesParquet = parquetOf([]parquetSale{{"A1", 19787, 123450}, {"A2", 19788, -700}})

func parquetOf[T comparable](rows []T, options ...parquet.WriterOption) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		panic(err)
	}
	return file.String()
}

func TestParquetValuesAreExact(t *testing.T) {
	type device struct {
		Model *string `parquet:"model,optional"`
	}
	type reading struct {
		At     time.Time `parquet:"at,timestamp(microsecond)"`
		Local  int64     `parquet:"local,timestamp(millisecond:local)"`
		Big    [16]byte  `parquet:"big,decimal(2:38)"`
		Count  uint64    `parquet:"count"`
		Level  float32   `parquet:"level"`
		Device device    `parquet:"device"`
	}
	const feed = `columns: [{name: at, type: datetime}, {name: local, type: datetime}, {name: big, type: decimal, scale: 2, precision: 38},
  {name: count, type: string}, {name: level, type: decimal, scale: 1}, {name: model, from: device.model, type: string}]`
	minus := [16]byte(bytes.Repeat([]byte{0xff}, 16))
	at := time.Date(2024, 3, 5, 10, 0, 0, 1000, time.UTC)
	file := parquetOf([]reading{{at, -1, minus, 1<<64 - 1, 4.6, device{new("M1")}}, {At: at, Big: [16]byte{7: 1}}},
		parquet.MaxRowsPerRowGroup(1), parquet.Compression(&parquet.Zstd))
	read(t, feed, "a.parquet", file).gives(
		"2024-03-05T11:00:00.000001+01:00|1969-12-31T23:59:59.999+01:00|-0.01|18446744073709551615|4.6|M1",
		"2024-03-05T11:00:00.000001+01:00|1970-01-01T00:00:00+01:00|184467440737095516.16|0|0|null")
}

func TestParquetFollowsTheFeedsDecimalMark(t *testing.T) {
	read(t, sales+`source: {decimal: ","}`, "part-0000", salesParquet).gives(cleanSales...)
}

func TestADamagedParquetPageFailsTheFile(t *testing.T) {
	read(t, sales, "a.parquet", string(bytes.Replace([]byte(salesParquet), []byte("A2"), []byte("A3"), 1))).fails("damaged")
}
