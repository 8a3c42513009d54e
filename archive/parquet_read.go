package archive

import (
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/warehouse"
)

const rowsPerBlock = 32 << 10

// readParquet calls visit with each block of a file that a manifest describes. The vectors are reused.
func readParquet(from io.ReaderAt, m control.Manifest, visit blockVisitor) error {
	file, err := parquet.OpenFile(from, m.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	if !parquet.SameNodes(file.Schema(), parquetSchema(m.Feed, m.Schema)) {
		return fmt.Errorf("its columns differ from its manifest's: %w", errAltered)
	}
	vectors := warehouse.Vectors(m.Schema)
	for _, group := range file.RowGroups() {
		if err := readRowGroup(group, vectors, visit); err != nil {
			return err
		}
	}
	return nil
}

func readRowGroup(group parquet.RowGroup, vectors []*warehouse.Vector, visit blockVisitor) error {
	columns := make([]columnReader, len(vectors))
	for i, chunk := range group.ColumnChunks() {
		columns[i].pages = chunk.Pages()
		defer columns[i].close()
	}
	for left := int(group.NumRows()); left > 0; left -= rowsPerBlock {
		err := eachColumn(vectors, func(i int, vector *warehouse.Vector) error { return columns[i].fill(vector, min(left, rowsPerBlock)) })
		if err == nil {
			err = visit(vectors)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// columnReader takes values straight from pages, where numbers are laid out as ClickHouse has them.
type columnReader struct {
	pages parquet.Pages
	page  parquet.Page
	// row is the page's next row, and value its next that is not null.
	row, value int
}

func (c *columnReader) close() {
	parquet.Release(c.page)
	_ = c.pages.Close()
}

func (c *columnReader) fill(vector *warehouse.Vector, rows int) (err error) {
	for vector.Reset(); vector.Rows() < rows; {
		if c.page == nil || c.row == int(c.page.NumRows()) {
			parquet.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err != nil {
				return fmt.Errorf("read the column %q: %w", vector.Name, err)
			}
			c.row, c.value = 0, 0
		}
		c.take(vector, min(rows-vector.Rows(), int(c.page.NumRows())-c.row))
	}
	return nil
}

func (c *columnReader) take(vector *warehouse.Vector, rows int) {
	values, width, levels := c.page.Data(), vector.Width(), c.page.DefinitionLevels()
	var indexes []int32
	if dictionary := c.page.Dictionary(); dictionary != nil {
		indexes, values = values.Int32(), dictionary.Page().Data()
	}
	data, offsets := values.Data()
	if (width == 4 || width == 8) && indexes == nil && c.page.NumNulls() == 0 {
		vector.AppendNumbers(data[c.value*width:][:rows*width])
		c.row, c.value = c.row+rows, c.value+rows
		return
	}
	var turned [16]byte
	for end := c.row + rows; c.row < end; c.row++ {
		if !vector.Required && levels[c.row] == 0 {
			vector.Append(nil, true)
			continue
		}
		at := c.value
		if indexes != nil {
			at = int(indexes[at])
		}
		switch width {
		case 0:
			vector.Append(data[offsets[at]:offsets[at+1]], false)
		case 1:
			vector.Append([]byte{data[at/8] >> (at % 8) & 1}, false)
		case len(turned):
			slices.Reverse(turned[:copy(turned[:], data[at*width:])])
			vector.Append(turned[:], false)
		default:
			vector.Append(data[at*width:][:width], false)
		}
		c.value++
	}
}
