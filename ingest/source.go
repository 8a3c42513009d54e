package ingest

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
)

// Limits on one input. Past one of them the input fails at once.
const (
	maxRecordBytes = 1 << 20
	// pieceBytes is the size that pieces aim at.
	pieceBytes = 1 << 20
	// pieceRecords bounds a piece of very short records, each of which grows when typed.
	pieceRecords = 1 << 15
)

// source is one input while its format reads it.
type source struct {
	Input
	ctx     context.Context
	reading *reading
	index   int
	// bytes is the file's content, in order.
	bytes io.Reader
}

func (s *source) read() error {
	if s.Records != nil {
		layout := declaredLayout(s.reading.feed)
		layout.commaAmbiguous = s.CommaAmbiguous
		records := s.collect(layout)
		if err := s.Records(s.ctx, records.add); err != nil {
			return err
		}
		return records.flush()
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	s.bytes = bufio.NewReaderSize(progressReader{file, s.reading.options.Progress}, 64<<10)
	return errors.Join(formatOf(s.reading.feed.Source.Format, s.Name)(s), file.Close())
}

// emit hands a piece of at most capacity records to the workers.
// It fails once the input or the whole read has failed.
func (s *source) emit(l *layout, capacity int, records func(emit func(*Record)) error) (err error) {
	s.reading.update(s.index, func(t *Tally) { err, t.Details.CommaAmbiguous = t.Err, l.commaAmbiguous })
	if err != nil {
		return err
	}
	select {
	case s.reading.pieces <- piece{input: s.index, firstRow: s.reading.nextRow, layout: l, records: records}:
		s.reading.nextRow += uint64(capacity)
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

// notice records something about the input that its owner should know.
func (s *source) notice(text string) {
	s.reading.update(s.index, func(t *Tally) {
		if !slices.Contains(t.Details.Notices, text) {
			t.Details.Notices = append(t.Details.Notices, text)
		}
	})
}

type progressReader struct {
	io.Reader
	progress func(rows, bytes int64)
}

func (p progressReader) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	p.progress(0, int64(n))
	return n, err
}
