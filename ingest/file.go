package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/xls"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
)

// content is a file, or what an archive holds.
type content struct {
	name string
	// part names the sheet or the member, in a file that has several.
	part     string
	encoding string
	// ofSheets is set once it is known to be a workbook.
	ofSheets bool
	bytes    *bufio.Reader
	// file is set when the content is the file itself. depth otherwise counts the archives around it.
	file  *meteredFile
	depth int
}

// meteredFile reports progress, and stops reading once the load is cancelled.
type meteredFile struct {
	ctx      context.Context
	file     io.ReaderAt
	size     int64
	progress func(rows, bytes int64)
	// passes is how often the format reads the file.
	passes, reported int64
}

func (f *meteredFile) ReadAt(buffer []byte, offset int64) (int, error) {
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	n, err := f.file.ReadAt(buffer, offset)
	step := min(int64(n)/f.passes, f.size-f.reported)
	f.reported += step
	f.progress(0, step)
	return n, err
}

func (s *source) readFile() error {
	file, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		size := info.Size()
		if s.Part != nil {
			size = s.Part.To
		}
		metered := &meteredFile{ctx: s.ctx, file: file, size: size, progress: s.reading.options.Progress, passes: 1}
		s.unpackable = s.unpackLimit(size)
		err = s.readContent(content{name: s.Name, file: metered}, io.NewSectionReader(metered, 0, size))
	}
	return errors.Join(err, file.Close())
}

// The first bytes of files that are known whatever their name.
const (
	magicGzip    = "\x1f\x8b"
	magicZip     = "PK\x03\x04"
	magicParquet = "PAR1\x15"
)

var errEmpty = message.Error("file.empty")

// unreadable says what to do with a file that starts so.
var unreadable = map[string]error{
	"Rar!\x1a":           message.Error("file.rar"),
	"7z\xbc\xaf\x27\x1c": message.Error("file.7z"),
	"\xfd7zXZ":           message.Error("file.xz"),
	"BZh91AY":            message.Error("file.bzip2"),
	"\x28\xb5\x2f\xfd":   message.Error("file.zstd"),
	"PK\x05\x06":         message.Error("file.zip_empty"),
	"%PDF-":              message.Error("file.pdf"),
}

// readContent unpacks an archive, or hands anything else to its format.
func (s *source) readContent(c content, from io.Reader) error {
	c.bytes, c.encoding = bufio.NewReaderSize(from, 64<<10), s.settings.Encoding
	s.content = c
	start, err := c.bytes.Peek(512)
	if err != nil && err != io.EOF {
		return err
	}
	head, extension := string(start), extensionOf(c.name)
	for magic, advice := range unreadable {
		if strings.HasPrefix(head, magic) {
			return advice
		}
	}
	switch {
	case head == "":
		return s.unlessAnnounced(errEmpty)
	case strings.HasPrefix(head, magicGzip):
		return s.readGzip()
	case strings.HasPrefix(head, magicZip):
		return s.readZip()
	case xls.Starts(head):
		return s.readBinaryWorkbook()
	case strings.HasPrefix(head, magicParquet):
		return s.readAs("parquet")
	case strings.HasPrefix(head[min(257, len(head)):], "ustar"):
		return message.Error("file.tar")
	case extension == "gz" || extension == "zip":
		return damaged(message.Error("file.wrong_start", "extension", extension))
	}
	return s.readAs(formatOf(s.settings.Format, c.name))
}

func (s *source) readAs(name string) error {
	if formats[name] == nil {
		return message.Error("file.format_for_messages", "format", name)
	}
	if s.survey != nil {
		s.survey.format = name
	}
	return formats[name](s)
}

// atRandom is for a format that cannot be read in order. What came out of an archive is spooled first.
func (s *source) atRandom(read func(from io.ReaderAt, size int64) error) error {
	if s.file != nil {
		return read(s.file, s.file.size)
	}
	kept := spool.New(4 << 20)
	defer kept.Close()
	if _, err := io.Copy(kept, s.bytes); err != nil {
		return err
	}
	return read(kept, kept.Size())
}

func damaged(cause error) error {
	return message.Error("file.damaged", "cause", cause)
}

// partName names a sheet or a member after the part that holds it.
func partName(outer, kind, name string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s, %s %s", outer, kind, name), ", ")
}
