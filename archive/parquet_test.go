package archive

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func everyKindOfColumn() (fields []project.Field) {
	var kinds []project.Field
	for _, kind := range coltype.All() {
		if kind.Sized() {
			kinds = append(kinds, project.Field{Type: kind, Precision: coltype.NarrowPrecision}, project.Field{Type: kind, Precision: coltype.WidePrecision})
		} else {
			kinds = append(kinds, project.Field{Type: kind})
		}
	}
	for _, field := range kinds {
		for _, field.Required = range []bool{true, false} {
			field.Name = fmt.Sprint("c", len(fields))
			fields = append(fields, field)
		}
	}
	return fields
}

// randomValue has bytes below a bound. A low one gives values that repeat, and texts that differ only in length.
func randomValue(random *rand.Rand, vector *warehouse.Vector, bound int) []byte {
	value := make([]byte, vector.Width())
	switch len(value) {
	case 0:
		value = make([]byte, random.IntN(11))
	case 1: // a bool
		bound = 2
	}
	for i := range value {
		value[i] = byte(random.IntN(bound))
	}
	return value
}

func TestEveryValueComesBackFromParquet(t *testing.T) {
	const null = "no value at all"
	fields, random := everyKindOfColumn(), rand.New(rand.NewPCG(7, 7))
	listInto := func(columns [][]string) blockVisitor {
		return func(vectors []*warehouse.Vector) error {
			for i, vector := range vectors {
				for value, absent := range vector.All() {
					if absent {
						value = []byte(null)
					}
					columns[i] = append(columns[i], string(value))
				}
			}
			return nil
		}
	}
	written, read := make([][]string, len(fields)), make([][]string, len(fields))
	var file bytes.Buffer
	w, vectors := newParquetWriter(&file, "feed", fields), warehouse.Vectors(fields)
	// The third block overfills the dictionaries, so that the later pages are plain.
	for _, block := range []struct{ rows, bound, percentNull int }{{3000, 2, 30}, {1, 2, 100}, {70_000, 256, 1}, {3000, 2, 0}, {3000, 3, 95}} {
		for _, vector := range vectors {
			for range block.rows {
				vector.Append(randomValue(random, vector, block.bound), !vector.Required && random.IntN(100) < block.percentNull)
			}
		}
		_ = listInto(written)(vectors)
		if err := w.take(vectors); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.finish(); err != nil {
		t.Fatal(err)
	}
	if err := readParquet(bytes.NewReader(file.Bytes()), control.Manifest{Feed: "feed", Schema: fields, Size: int64(file.Len())}, listInto(read)); err != nil {
		t.Fatal(err)
	}
	for i, field := range fields {
		if !slices.Equal(read[i], written[i]) {
			t.Errorf("%s, required %v: %d values were written, and the %d that were read differ", field.TypeText(), field.Required, len(written[i]), len(read[i]))
		}
	}
}
