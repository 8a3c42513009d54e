package ingest

import (
	"archive/zip"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/base/message"
)

// A file may unpack to so many times its size, or to so many bytes if that is more, unless its feed allows more.
const (
	unpackRatio = 200
	unpackFloor = 128 << 20
)

// maxArchives is how many archives may lie in one another. A workbook is not counted.
const maxArchives = 2

var (
	errUnpacked = message.Error("file.unpacks_too_large", "ratio", unpackRatio, "floor", unpackFloor>>20)
	errArchives = message.Error("file.archives_too_deep", "limit", maxArchives)
)

func (s *source) unpackLimit(size int64) int64 {
	return cmp.Or(int64(s.settings.MaxUnpacked), max(unpackFloor, unpackRatio*size))
}

// unpack counts bytes against the input's limit.
func (s *source) unpack(size uint64) error {
	if size > uint64(s.unpackable) {
		return errUnpacked
	}
	s.unpackable -= int64(size)
	return nil
}

// unpacked words a decompressor's errors. Some readers take io.ErrUnexpectedEOF for a normal end,
// so it does not wrap them.
type unpacked struct {
	io.Reader
	// count is set where the size is not known beforehand.
	count func(size uint64) error
}

func (u unpacked) Read(buffer []byte) (int, error) {
	n, err := u.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errUnpacked) {
		return n, damaged(errors.New(err.Error()))
	}
	if u.count != nil {
		err = cmp.Or(u.count(uint64(n)), err)
	}
	return n, err
}

func (s *source) readGzip() error {
	if s.depth == maxArchives {
		return errArchives
	}
	stream, err := gzip.NewReader(s.bytes)
	if err != nil {
		return damaged(err)
	}
	name := s.name
	if extensionOf(name) == "gz" {
		name = name[:len(name)-len(".gz")]
	}
	if path.Ext(name) == "" {
		name = stream.Name
	}
	return s.readContent(content{name: name, part: s.part, depth: s.depth + 1}, unpacked{stream, s.unpack})
}

// readZip reads a workbook, or each member of an archive.
func (s *source) readZip() error {
	return s.atRandom(func(from io.ReaderAt, size int64) error {
		archive, err := openZip(from, size)
		if err != nil {
			return err
		}
		has := func(name string) bool {
			return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == name })
		}
		switch {
		case has("[Content_Types].xml") || has("xl/workbook.xml"):
			return s.readXLSX(archive)
		case has("mimetype") && has("content.xml"):
			return message.Error("file.open_document")
		}
		return s.readMembers(archive)
	})
}

func openZip(from io.ReaderAt, size int64) (*zip.Reader, error) {
	archive, err := zip.NewReader(from, size)
	if err != nil {
		return nil, damaged(err)
	}
	// An archive that is cut after a stored workbook ends as that workbook does, and would open as it.
	var first [30]byte
	if _, err := from.ReadAt(first[:], 0); err != nil {
		return nil, damaged(err)
	}
	start := int64(len(first)) + int64(binary.LittleEndian.Uint16(first[26:])) + int64(binary.LittleEndian.Uint16(first[28:]))
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { at, _ := f.DataOffset(); return at == start }) {
		return nil, damaged(message.Error("file.zip_directory_incomplete"))
	}
	return archive, nil
}

func (s *source) readMembers(archive *zip.Reader) error {
	if s.depth == maxArchives {
		return errArchives
	}
	members, err := s.chooseMembers(archive)
	if err != nil {
		return err
	}
	outer := s.content
	if s.survey != nil && s.survey.members == nil {
		s.survey.members = members
	}
	for _, member := range members {
		inner := content{name: member.Name, part: outer.part, depth: outer.depth + 1}
		if len(members) > 1 {
			inner.part = partName(outer.part, "member", member.Name)
		}
		stream, err := member.Open()
		if err != nil {
			return message.Error("file.member_unreadable", "member", member.Name, "cause", err)
		}
		if err := errors.Join(s.readContent(inner, unpacked{Reader: stream}), stream.Close()); err != nil && len(members) > 1 {
			return message.Error("file.in_member", "member", member.Name, "cause", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// chooseMembers passes over folders, hidden files, and what the feed does not name.
func (s *source) chooseMembers(archive *zip.Reader) (members []*zip.File, err error) {
	var names []string
	for _, file := range archive.File {
		if !utf8.ValidString(file.Name) {
			file.Name, _ = encodingNamed(s.settings.Encoding).NewDecoder().String(file.Name) // a decoder replaces what it cannot read
		}
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if strings.HasSuffix(name, "/") || strings.HasPrefix(name, "__MACOSX/") || path.Base(name)[0] == '.' || strings.HasPrefix(path.Base(name), "~$") {
			continue
		}
		names = append(names, name)
		if s.settings.Member != nil && !slices.ContainsFunc(s.settings.Member, func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, path.Base(name))
		}) {
			continue
		}
		if file.Flags&1 != 0 {
			return nil, message.Error("file.zip_password")
		}
		// The zip reader fails a member that outgrows its stated size.
		if err := s.unpack(file.UncompressedSize64); err != nil {
			return nil, err
		}
		members = append(members, file)
	}
	switch {
	case len(names) == 0:
		return nil, message.Error("file.zip_without_files")
	case len(members) == 0:
		return nil, message.Error("file.member_unmatched", "members", quoteAll(names))
	}
	return members, nil
}
