package branch

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/decant-etl/decant/internal/sealed"
)

// A bundle is a sealed tar file. Its first entry has the format's number, and its second a manifest in JSON.
// The others are chunks of its parts, each named for its part.
const (
	format = "1"
	// chunkSize is passed only by a chunk's last row. Nothing past maxChunk is read.
	chunkSize = 4 << 20
	maxChunk  = 256 << 20
	// pieceSize is the most that a broken transfer has to repeat.
	pieceSize = 1 << 20
)

// packer writes the parts of a bundle. It never divides one write between two chunks.
type packer struct {
	archive *tar.Writer
	name    string
	chunk   bytes.Buffer
}

func (p *packer) Write(data []byte) (int, error) {
	if p.chunk.Write(data); p.chunk.Len() >= chunkSize {
		return len(data), p.flush()
	}
	return len(data), nil
}

func (p *packer) flush() error {
	if p.chunk.Len() == 0 {
		return nil
	}
	err := p.archive.WriteHeader(&tar.Header{Name: p.name, Mode: 0o600, Size: int64(p.chunk.Len())})
	if err == nil {
		_, err = p.chunk.WriteTo(p.archive)
	}
	return err
}

func (p *packer) part(name string, write func(io.Writer) error) error {
	p.name = name
	if err := write(p); err != nil {
		return err
	}
	return p.flush()
}

// writeBundle makes a file, which appears only when it is whole and on disk.
func writeBundle[Manifest any](path string, key []byte, manifest Manifest, parts []string, write func(part string, to io.Writer) error) error {
	return sealed.Write(path, key, func(to io.Writer) error {
		p := &packer{archive: tar.NewWriter(to), name: "format"}
		p.chunk.WriteString(format)
		err := p.flush()
		if err == nil {
			err = p.part("manifest.json", func(to io.Writer) error { return json.NewEncoder(to).Encode(manifest) })
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			err = p.part(parts[i], func(to io.Writer) error { return write(parts[i], to) })
		}
		return errors.Join(err, p.archive.Close())
	})
}

var errForeign = errors.New("it was not sealed with a valid token of this branch")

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
	if err == nil && string(text) != format {
		err = fmt.Errorf("it has format %.20q, and this Decant reads format %s; upgrade it", text, format)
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
		return "", nil, fmt.Errorf("it has a chunk of more than %d MiB", maxChunk>>20)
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
