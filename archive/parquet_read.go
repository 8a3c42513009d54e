package archive

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const rowsPerBlock = 32 << 10

// readParquet calls visit with each block of a file that a manifest describes. The vectors are reused.
func readParquet(from io.ReaderAt, m control.Manifest, visit blockVisitor) error {
	file, err := parquet.OpenFile(from, m.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	if !parquet.SameNodes(file.Schema(), parquetSchema(m.Feed, m.Schema)) {
		return message.Error("archive.columns_differ", "cause", errAltered)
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
	var readers columnWorkers
	for left := int(group.NumRows()); left > 0; left -= rowsPerBlock {
		err := readers.each(vectors, func(i int, vector *warehouse.Vector) error { return columns[i].fill(vector, min(left, rowsPerBlock)) })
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

// take appends the page's next rows, a stretch without nulls at a time.
func (c *columnReader) take(vector *warehouse.Vector, rows int) {
	c.row += rows
	if vector.Required {
		c.takeValues(vector, rows)
		return
	}
	const null = 0
	for levels := c.page.DefinitionLevels()[c.row-rows : c.row]; len(levels) > 0; {
		stretch, rest, ended := bytes.Cut(levels, []byte{null})
		levels = rest
		if len(stretch) > 0 {
			c.takeValues(vector, len(stretch))
		}
		if ended {
			vector.Append(nil, true)
		}
	}
}

func (c *columnReader) takeValues(vector *warehouse.Vector, count int) {
	values, width, first := c.page.Data(), vector.Width(), c.value
	c.value += count
	if dictionary := c.page.Dictionary(); dictionary != nil {
		entries := dictionary.Page().Data()
		data, offsets := entries.Data()
		vector.AppendPicked(data, offsets, values.Int32()[first:c.value])
		return
	}
	data, offsets := values.Data()
	switch width {
	case 0:
		vector.AppendTexts(data, offsets[first:c.value+1])
	case 1:
		for at := first; at < c.value; at++ {
			vector.Append([]byte{data[at/8] >> (at % 8) & 1}, false)
		}
	case wideDecimal:
		for at := first; at < c.value; at++ {
			turned := [wideDecimal]byte(data[at*width:])
			slices.Reverse(turned[:])
			vector.Append(turned[:], false)
		}
	default:
		vector.AppendNumbers(data[first*width : c.value*width])
	}
}
