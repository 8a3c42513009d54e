package retention

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A column's checksum is the sum, modulo 2^64, of each value's xxHash64 (1 for a null) times its row's weight.
// The weight is odd, and made of the row's attempt and number.
const attemptFactor, rowFactor = 11400714819323198485, 14029467366897019726

// Checksums computes in Go what ClickHouse computes of an Extract. Its zero value has no rows.
type Checksums struct {
	Rows    int64
	columns map[string]uint64
	weights []uint64
}

// Add takes in a block with the columns of an Extract's schema.
func (c *Checksums) Add(vectors []*warehouse.Vector) {
	if c.columns == nil {
		c.columns = map[string]uint64{}
	}
	attempts, rows := vectors[len(vectors)-3], vectors[len(vectors)-1]
	c.Rows, c.weights = c.Rows+int64(rows.Rows()), c.weights[:0]
	for attempt := range attempts.All() {
		c.weights = append(c.weights, binary.LittleEndian.Uint64(attempt)*attemptFactor)
	}
	at := 0
	for row := range rows.All() {
		c.weights[at], at = (c.weights[at]+binary.LittleEndian.Uint64(row)*rowFactor)|1, at+1
	}
	sums := make([]uint64, len(vectors))
	var columns sync.WaitGroup
	for i, vector := range vectors {
		columns.Go(func() { sums[i] = c.weighed(vector) })
	}
	columns.Wait()
	for i, vector := range vectors {
		c.columns[vector.Name] += sums[i]
	}
}

func (c *Checksums) weighed(vector *warehouse.Vector) (sum uint64) {
	at := 0
	for value, null := range vector.All() {
		hash := uint64(1)
		if !null {
			hash = xxhash.Sum64(value)
		}
		sum, at = sum+hash*c.weights[at], at+1
	}
	return sum
}

// Of is one column's checksum, as a manifest has it.
func (c *Checksums) Of(column string) string { return strconv.FormatUint(c.columns[column], 10) }

// figuresOf has ClickHouse count, sum and hash the rows of a query.
func figuresOf(ctx context.Context, w *warehouse.Client, query string, schema []project.Field) (control.Figures, error) {
	f := control.Figures{Sums: map[string]string{}, Checksums: map[string]string{}}
	weight := fmt.Sprintf("bitOr(toUInt64(_attempt) * %d + toUInt64(_row) * %d, 1)", uint64(attemptFactor), uint64(rowFactor))
	var sums, checksums []string
	for _, field := range schema {
		value := warehouse.Name(field.Name)
		if field.Type.Exact() && !strings.HasPrefix(field.Name, "_") {
			sums = append(sums, warehouse.Text(field.Name), fmt.Sprintf("toDecimalString(ifNull(sum(toDecimal256(%s, %d)), 0), %[2]d)", value, field.Scale))
		}
		value = field.Definition().BitsSQL(value)
		checksums = append(checksums, warehouse.Text(field.Name), fmt.Sprintf("toString(sum(ifNull(xxHash64(%s), 1) * %s))", value, weight))
	}
	err := w.One(ctx, fmt.Sprintf("SELECT toInt64(count()), CAST(map(%s), 'Map(String, String)'), map(%s) FROM (%s)",
		strings.Join(sums, ", "), strings.Join(checksums, ", "), query), &f.Rows, &f.Sums, &f.Checksums)
	return f, err
}
