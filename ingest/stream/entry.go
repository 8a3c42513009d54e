package stream

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
)

// MaxMessage is the size of the largest message that is spooled.
const MaxMessage = 32 << 20

// A frame is a length, a CRC-32C of what follows, and an entry's texts, each after its length.
const frameHead = 8

// scopeField stands among the fields for the sender's scope. No real one is without a name.
const scopeField = ""

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Entry is a message as it is spooled.
type Entry struct {
	ingest.Message
	// Key and Digest are set for a request that may be repeated: its idempotency key, and the hash of its content.
	Key, Digest string
}

func (e *Entry) appendTo(frames []byte) []byte {
	start := len(frames)
	frames = append(frames, make([]byte, frameHead)...)
	fault := ""
	if e.Fault != nil {
		fault = e.Fault.Encode()
	}
	texts := []string{e.From, e.Format, fault, e.Key, e.Digest}
	for _, field := range e.Fields {
		texts = append(texts, field.Name, field.Value)
	}
	if e.Scope != "" {
		texts = append(texts, scopeField, e.Scope)
	}
	frames = append(binary.AppendUvarint(frames, uint64(len(e.Body))), e.Body...)
	for _, text := range texts {
		frames = append(binary.AppendUvarint(frames, uint64(len(text))), text...)
	}
	content := frames[start+frameHead:]
	binary.LittleEndian.PutUint32(frames[start:], uint32(len(content)))
	binary.LittleEndian.PutUint32(frames[start+4:], crc32.Checksum(content, castagnoli))
	return frames
}

// entryOf reads a frame's content, whose checksum is right.
func entryOf(content []byte) *Entry {
	next := func() (text []byte) {
		length, size := binary.Uvarint(content)
		text, content = content[size:][:length], content[size:][length:]
		return text
	}
	e := &Entry{Message: ingest.Message{Body: next(), From: string(next()), Format: string(next())}}
	if fault := string(next()); fault != "" {
		e.Fault = message.Decode(fault, fault) // older spools have its text
	}
	for e.Key, e.Digest = string(next()), string(next()); len(content) > 0; {
		if field := (ingest.Field{Name: string(next()), Value: string(next())}); field.Name == scopeField {
			e.Scope = field.Value
		} else {
			e.Fields = append(e.Fields, field)
		}
	}
	return e
}
