// Package markup streams XML within limits.
package markup

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// The limits on a document.
const (
	MaxDepth = 64
	// maxTokenBytes bounds a tag or a run of text, which the decoder holds whole.
	maxTokenBytes = 2 << 20
)

// Stream gives the tokens of a document that is already UTF-8. A document that is cut short is
// an error. Entities that it defines are not expanded, and nothing that it points at is fetched.
type Stream struct {
	decoder *xml.Decoder
	from    *meter
	open    []xml.Name
}

// meter fails a read once too much has been read for one token.
type meter struct {
	io.Reader
	read int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.read > maxTokenBytes {
		return 0, message.Error("xml.token_too_long", "limit", maxTokenBytes>>20)
	}
	n, err := m.Reader.Read(p)
	m.read += n
	return n, err
}

// New starts to read a document.
func New(text io.Reader) *Stream {
	s := &Stream{from: &meter{Reader: text}}
	s.decoder = xml.NewDecoder(bufio.NewReaderSize(s.from, 32<<10))
	s.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return s
}

// Line is the line that the next token starts on.
func (s *Stream) Line() int64 {
	line, _ := s.decoder.InputPos()
	return int64(line)
}

// Token implements xml.TokenReader. Names keep their prefix in place of a namespace.
func (s *Stream) Token() (xml.Token, error) {
	s.from.read = 0
	token, err := s.decoder.RawToken()
	switch t := token.(type) {
	case xml.StartElement:
		if s.open = append(s.open, t.Name); len(s.open) > MaxDepth {
			return nil, message.Error("xml.too_deep", "line", s.Line(), "limit", MaxDepth)
		}
	case xml.EndElement:
		if len(s.open) == 0 || s.open[len(s.open)-1] != t.Name {
			return nil, s.broken(message.Text("xml.stray_end_tag", "element", t.Name.Local))
		}
		s.open = s.open[:len(s.open)-1]
	case nil:
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			// What follows an ampersand is data, which may be masked.
			cause, _, _ := strings.Cut(syntax.Msg, " &")
			return nil, s.broken(cause)
		}
		if errors.Is(err, io.EOF) && len(s.open) > 0 {
			return nil, s.broken(message.Text("xml.unclosed", "element", s.open[len(s.open)-1].Local))
		}
	}
	return token, err
}

func (s *Stream) broken(cause string) error {
	return message.Error("xml.damaged", "line", s.Line(), "cause", cause)
}

// Attribute is the value of an element's attribute, whatever its prefix, or "".
func Attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
