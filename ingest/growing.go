package ingest

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Part is a run of whole records in a file that grows, as offsets in bytes.
type Part struct{ From, To int64 }

var errCannotGrow = message.Error("file.cannot_grow")

// CompleteLength is where the last complete record of a growing file ends. A line break within quotes ends none.
func CompleteLength(feed *project.Feed, name string, content io.Reader) (int64, error) {
	format, in := formatOf(feed.Source.Format, name), bufio.NewReaderSize(content, 64<<10)
	delimited := format == "csv" || format == "tsv"
	head, _ := in.Peek(4) // an error comes again below
	if !delimited && !slices.Contains([]string{"jsonl", "ndjson", "fixed"}, format) ||
		slices.ContainsFunc([]string{magicGzip, magicZip, "\xff\xfe", "\xfe\xff"}, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
		return 0, errCannotGrow
	}
	// Each separator is known by its last byte.
	fieldEnds := commonSeparators + hiveSeparator + "\r\n"
	if separator := feed.Source.Separator; separator != "" {
		fieldEnds = separator[len(separator)-1:] + "\r\n"
	}
	quotes, escapes := delimited && feed.Source.Quote != project.QuoteNone, delimited && feed.Source.Escape != ""
	var complete, lineEnd int64
	quoted, mayOpen, escaped := false, true, false
	for at := int64(1); ; at++ {
		b, err := in.ReadByte()
		switch {
		case err == io.EOF:
			return complete, nil
		case err != nil:
			return 0, err
		case escaped || escapes && b == '\\':
			escaped, mayOpen = !escaped, false
			continue
		case b == '"' && quotes && (quoted || mayOpen):
			quoted, mayOpen = !quoted, true // a doubled quote closes and opens
		case !quoted:
			mayOpen = strings.IndexByte(fieldEnds, b) >= 0
		case at-complete > maxRecordBytes:
			quoted = false // it was a stray one
		}
		if b == '\n' {
			lineEnd = at
		}
		if !quoted {
			complete = lineEnd
		}
	}
}

// passLoaded drops the lines before the input's part, so that the others keep their numbers.
func (s *source) passLoaded(in *lineBuffer) error {
	if s.Part == nil || s.Part.From == 0 {
		return nil
	}
	loaded := &lineBuffer{from: io.NewSectionReader(s.file.file, 0, s.Part.From), line: 1, escaped: in.escaped}
	for !loaded.ended {
		if err := loaded.fill(); err != nil {
			return err
		}
		loaded.take(len(loaded.whole()))
	}
	for in.line < loaded.line && len(in.text) > 0 {
		in.take(bytes.IndexByte(in.text, '\n') + 1)
		if err := in.fill(); err != nil {
			return err
		}
	}
	return nil
}
