package branch

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
)

// A bundle is a sealed tar file. Its first entry has the format's number, and its second a manifest in JSON.
// The others are chunks of its parts, each named for its part.
const (
	// The standards stay in the first format, so that a branch can pull them before it is upgraded.
	standardsFormat, shipmentFormat = "1", "2"
	// chunkSize is passed only by a chunk's last row. Nothing past maxChunk is read.
	chunkSize = 4 << 20
	maxChunk  = 256 << 20
	// pieceSize is the most that a broken transfer has to repeat.
	pieceSize = 1 << 20
)

// writeBundle makes a file, which appears only when it is whole and on disk.
func writeBundle[Manifest any](path, format string, key []byte, manifest Manifest, parts []string, write func(part string, to io.Writer) error) error {
	return sealed.Write(path, key, func(to io.Writer) error {
		entries := sealed.NewEntries(to, chunkSize)
		err := entries.Whole("format", []byte(format))
		if err == nil {
			err = entries.Cut("manifest.json", func(to io.Writer) error { return json.NewEncoder(to).Encode(manifest) })
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			err = entries.Cut(parts[i], func(to io.Writer) error { return write(parts[i], to) })
		}
		return errors.Join(err, entries.Close())
	})
}

var errForeign = message.Error("bundle.foreign")

// unpacker reads a bundle whose manifest has been read.
type unpacker struct {
	io.Closer
	content io.Reader
	archive *tar.Reader
}

// openBundle gives errForeign unless the file was sealed with this key.
func openBundle[Manifest any](path string, key []byte, manifest *Manifest) (*unpacker, error) {
	content, err := sealed.Open(path, key)
	if _, unread := errors.AsType[*os.PathError](err); unread {
		return nil, err
	} else if err != nil {
		return nil, errForeign
	}
	u := &unpacker{content, content, tar.NewReader(content)}
	_, text, err := u.next()
	if err == nil && string(text) != standardsFormat && string(text) != shipmentFormat {
		err = message.Error("bundle.too_new", "format", fmt.Sprintf("%.20s", text), "known", shipmentFormat)
	}
	if err == nil {
		_, text, err = u.next()
	}
	if err == nil {
		err = json.Unmarshal(text, manifest)
	}
	if err != nil {
		return nil, errors.Join(err, u.Close())
	}
	return u, nil
}

func (u *unpacker) next() (name string, chunk []byte, err error) {
	header, err := u.archive.Next()
	if err != nil {
		return "", nil, err
	} else if header.Size > maxChunk {
		return "", nil, message.Error("bundle.chunk_too_large", "limit", maxChunk>>20)
	}
	chunk = make([]byte, header.Size)
	_, err = io.ReadFull(u.archive, chunk)
	return header.Name, chunk, err
}

// eachChunk succeeds only if the seal holds to the last byte.
func (u *unpacker) eachChunk(take func(part string, chunk []byte) error) error {
	for {
		part, chunk, err := u.next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, u.content)
			return err
		} else if err != nil {
			return err
		} else if err := take(part, chunk); err != nil {
			return err
		}
	}
}
