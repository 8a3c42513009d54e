package ingest

// rowCheck is textCheck for a format whose records are found one by one.
type rowCheck struct {
	textCheck
	count textCount
}

func (s *source) rowCheck() rowCheck { return rowCheck{textCheck: s.textCheck()} }

// see makes a record malformed if its Raw has bad bytes. It fails once the encoding is plainly wrong.
func (c *rowCheck) see(record *Record) error {
	c.record(record, &c.count)
	return c.count.wrongEncoding(c.encoding, plentyOfBadRows)
}

func (c *rowCheck) end() error { return c.report(c.count) }
