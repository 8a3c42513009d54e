package ingest

// collector makes pieces for a format that can only be split one record at a time.
type collector struct {
	source  *source
	layout  *layout
	records []Record
	cells   [][]byte
	text    []byte
}

// collect starts a run of records that share a layout. Call flush after the last.
func (s *source) collect(l *layout) *collector { return &collector{source: s, layout: l} }

// add copies the record.
func (c *collector) add(record *Record) error {
	kept, first := *record, len(c.cells)
	for _, cell := range record.Cells {
		c.cells = append(c.cells, c.keep(cell))
	}
	if kept.Cells, kept.Raw, kept.Tag = c.cells[first:], nil, c.keep(record.Tag); record.Malformed != "" {
		kept.Raw = c.keep(record.Raw)
	}
	c.records = append(c.records, kept)
	const cellOverhead = 24
	if len(c.text)+cellOverhead*len(c.cells) >= pieceBytes || len(c.records) >= pieceRecords {
		return c.flush()
	}
	return nil
}

func (c *collector) keep(text []byte) []byte {
	c.text = append(c.text, text...)
	return c.text[len(c.text)-len(text):]
}

func (c *collector) flush() error {
	records := c.records
	c.records, c.cells, c.text = nil, nil, nil
	if len(records) == 0 {
		return nil
	}
	return c.source.emit(c.layout, len(records), func(emit func(*Record)) error {
		for i := range records {
			emit(&records[i])
		}
		return nil
	})
}
