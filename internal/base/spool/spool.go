// Package spool keeps bytes that must be read again or out of order, in bounded memory.
package spool

import (
	"bufio"
	"errors"
	"io"
	"os"
)

// File makes a file without a name, so that nothing is left behind however the process ends.
// It takes room on the disk of dir, or of the system's temporary folder if that is empty.
func File(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "decant-spool-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Spool holds its first bytes in memory, and the rest in a File.
type Spool struct {
	memory int
	head   []byte
	file   *os.File
	tail   *bufio.Writer
	size   int64
}

// New makes a spool that keeps so many bytes in memory.
func New(memory int) *Spool { return &Spool{memory: memory} }

// Size is the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

func (s *Spool) Write(p []byte) (int, error) {
	kept := min(len(p), s.memory-len(s.head))
	s.head, s.size = append(s.head, p[:kept]...), s.size+int64(len(p))
	if kept == len(p) {
		return kept, nil
	}
	if s.file == nil {
		file, err := File("")
		if err != nil {
			return kept, err
		}
		s.file, s.tail = file, bufio.NewWriterSize(file, 32<<10)
	}
	n, err := s.tail.Write(p[kept:])
	return kept + n, err
}

// ReadAt implements io.ReaderAt, for one goroutine at a time.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, s.head[min(offset, int64(len(s.head))):])
	if n == len(p) {
		return n, nil
	}
	if s.file == nil {
		return n, io.EOF
	}
	if err := s.tail.Flush(); err != nil {
		return n, err
	}
	more, err := s.file.ReadAt(p[n:], offset+int64(n-len(s.head)))
	return n + more, err
}

// Close frees the memory and the file. It may be called again.
func (s *Spool) Close() {
	s.head, s.tail = nil, nil
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
	}
}
