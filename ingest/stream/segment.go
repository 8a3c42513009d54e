// Package stream receives a feed's messages and keeps them on disk until they are published.
//
// A message is acknowledged once it is synced to the spool's open segment. A segment is sealed by
// size or time, and the ledger then knows it by its name, so it is loaded once however often a process dies.
package stream

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
)

// A segment is its magic, and then a frame for each entry.
const (
	magicStem    = "decant spool "
	magic        = magicStem + "1\n"
	openSuffix   = ".open"
	sealedSuffix = ".sealed"
)

// Folder has the messages of a feed that wait on disk.
func Folder(p *project.Project, feed *project.Feed) string {
	return filepath.Join(p.Dir, stores.Folder, "spool", feed.Name)
}

// Segment is a sealed run of messages.
type Segment struct {
	// Name is the time at which it was begun. No two of a feed have the same.
	Name string
	Size int64
	path string
}

// Segments lists the sealed segments of a feed, oldest first.
func Segments(p *project.Project, feed *project.Feed) ([]Segment, error) {
	return list(Folder(p, feed), sealedSuffix)
}

func list(folder, suffix string) ([]Segment, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var segments []Segment
	for _, entry := range entries {
		name, wanted := strings.CutSuffix(entry.Name(), suffix)
		// One that another process has just loaded is gone.
		if info, err := entry.Info(); wanted && err == nil {
			segments = append(segments, Segment{name, info.Size(), filepath.Join(folder, entry.Name())})
		}
	}
	return segments, err
}

// Read visits each entry. If the segment is cut or damaged, the last is a fault that says so, and a copy of the file is kept.
func (s Segment) Read(visit func(*Entry) error) error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReaderSize(file, 1<<16)
	if start, _ := in.Peek(len(magic)); string(start) != magic && strings.HasPrefix(string(start), magicStem) && len(start) == len(magic) {
		return message.Error("stream.spool_too_new", "path", s.path)
	}
	_, _ = in.Discard(len(magic))
	var head [frameHead]byte
	var content []byte
	for offset := int64(len(magic)); offset < s.Size; offset += frameHead + int64(len(content)) {
		_, err := io.ReadFull(in, head[:])
		length := int64(binary.LittleEndian.Uint32(head[:]))
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		} else if err != nil || length == 0 || length > min(s.Size-offset-frameHead, 2*MaxMessage) {
			return s.damaged(offset, visit)
		}
		content = slices.Grow(content[:0], int(length))[:length]
		if _, err := io.ReadFull(in, content); err != nil {
			return err
		}
		if crc32.Checksum(content, castagnoli) != binary.LittleEndian.Uint32(head[4:]) {
			return s.damaged(offset, visit)
		}
		if err := visit(entryOf(content)); err != nil {
			return err
		}
	}
	return nil
}

func (s Segment) damaged(offset int64, visit func(*Entry) error) error {
	kept := s.path + ".damaged"
	if err := os.Link(s.path, kept); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return visit(&Entry{Message: ingest.Message{Fault: message.New("stream.spool_tail_damaged", "bytes", s.Size-offset, "path", filepath.Base(kept))}})
}

// Remove is for a segment that the ledger has dealt with.
func (s Segment) Remove() error { return os.Remove(s.path) }
