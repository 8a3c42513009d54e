package sealed

import (
	"archive/tar"
	"io"
)

// Entries writes a tar file whose reader needs little memory, since long content is cut into entries of one name.
type Entries struct {
	tar     *tar.Writer
	cutAt   int
	name    string
	waiting []byte
}

// NewEntries cuts an entry once it has so many bytes.
func NewEntries(to io.Writer, cutAt int) *Entries {
	return &Entries{tar: tar.NewWriter(to), cutAt: cutAt}
}

// Whole stores one entry, however long.
func (e *Entries) Whole(name string, content []byte) error {
	err := e.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600})
	if err == nil {
		_, err = e.tar.Write(content)
	}
	return err
}

// Cut stores all that write gives, and never divides one write between two entries.
func (e *Entries) Cut(name string, write func(io.Writer) error) error {
	e.name, e.waiting = name, e.waiting[:0]
	if err := write(cutter{e}); err != nil || len(e.waiting) == 0 {
		return err
	}
	return e.Whole(name, e.waiting)
}

// Close ends the file.
func (e *Entries) Close() error { return e.tar.Close() }

type cutter struct{ *Entries }

func (c cutter) Write(data []byte) (n int, err error) {
	if c.waiting = append(c.waiting, data...); len(c.waiting) >= c.cutAt {
		c.waiting, err = c.waiting[:0], c.Whole(c.name, c.waiting)
	}
	return len(data), err
}
