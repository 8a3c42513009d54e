package ingest

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/base/spool"
	"github.com/decant-etl/decant/internal/project"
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
	// settings are the feed's, and wanted is what they need of a header.
	settings *project.Source
	wanted   []want
	// survey is set when the input is only looked at, to learn its names.
	survey *survey

	// divert, if it is set, takes the records under each header in place of the workers.
	divert func(*header) (sink, error)

	// content is what the format reads.
	content
	// unpackable is how many more bytes may come out of archives.
	unpackable int64
	spools     []*spool.Spool
}

func (r *reading) source(ctx context.Context, index int, input Input) *source {
	return &source{Input: input, ctx: ctx, reading: r, index: index, settings: &r.feed.Source, wanted: wantedOf(r.feed)}
}

func (s *source) read() error {
	defer func() {
		for _, kept := range s.spools {
			kept.Close()
		}
	}()
	if s.Messages != nil {
		return readMessages(s)
	}
	if s.Records != nil {
		records := s.collect(s.recordLayout())
		if err := s.Records(s.ctx, records.add); err != nil {
			return err
		}
		return records.flush()
	}
	return s.readFile()
}

// unlessAnnounced lets an input be empty if its control file says so.
func (s *source) unlessAnnounced(empty error) error {
	if s.MayBeEmpty {
		return nil
	}
	return empty
}

// newSpool makes a spool that is closed at the latest when the input has been read.
func (s *source) newSpool(memory int) *spool.Spool {
	s.spools = append(s.spools, spool.New(memory))
	return s.spools[len(s.spools)-1]
}

// emit hands a piece of at most capacity records to the workers. Their cells lie in text.
// It fails once the input or the whole read has failed.
func (s *source) emit(l *layout, capacity int, text []byte, records func(emit func(*Record)) error) (err error) {
	s.reading.update(s.index, func(t *Tally) { err, t.Details.CommaAmbiguous = t.Err, l.commaAmbiguous })
	if err != nil {
		return err
	}
	select {
	case s.reading.pieces <- piece{input: s.index, firstRow: s.reading.nextRow, layout: l, place: l.pieces, text: text, records: records}:
		l.pieces++
		s.reading.nextRow += uint64(capacity)
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

// notice records something about the input that its owner should know.
func (s *source) notice(text string) {
	const most = 20
	s.reading.update(s.index, func(t *Tally) {
		if len(t.Details.Notices) < most && !slices.Contains(t.Details.Notices, text) {
			t.Details.Notices = append(t.Details.Notices, text)
		}
	})
}
