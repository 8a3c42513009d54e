package stream

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Snapshot puts a spool's messages into another folder, as sealed segments, while its writer goes on. It has every message that was
// acknowledged before the call. The caller holds the feed's lock, so that no segment is loaded meanwhile.
func Snapshot(spool, to string) error {
	// A segment that is sealed between the two listings is in both, and never in neither.
	open, err := list(spool, openSuffix)
	if err != nil {
		return err
	}
	for _, segment := range open {
		if err := copyWholeFrames(segment.path, filepath.Join(to, segment.Name+sealedSuffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	sealed, err := list(spool, sealedSuffix)
	for _, segment := range sealed {
		if failure := os.Link(segment.path, filepath.Join(to, segment.Name+sealedSuffix)); !errors.Is(failure, fs.ErrExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// copyWholeFrames leaves out a last frame that is still being written.
func copyWholeFrames(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	in, whole := bufio.NewReader(file), int64(len(magic))
	_, err = in.Discard(len(magic))
	for err == nil {
		var head []byte
		if head, err = in.Peek(frameHead); err == nil {
			length := frameHead + int(binary.LittleEndian.Uint32(head))
			if _, err = in.Discard(length); err == nil {
				whole += int64(length)
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	} else if whole == int64(len(magic)) {
		return nil
	}
	copied, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(copied, io.NewSectionReader(file, 0, whole), whole)
	return errors.Join(err, copied.Close())
}

// OpenName is the name that a sealed segment had while it was written. Any other name is given back as it is.
func OpenName(name string) string {
	if stem, sealed := strings.CutSuffix(name, sealedSuffix); sealed {
		return stem + openSuffix
	}
	return name
}
