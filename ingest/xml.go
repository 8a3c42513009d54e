package ingest

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/ingest/internal/markup"
)

var xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)["']`)

// readXML names each value of a record by its path, such as device/model, device/@id or tag[2].
func readXML(s *source) error {
	// The document's own declaration stands in for the feed's. One that can be read as ASCII is no UTF-16.
	head, _ := s.bytes.Peek(256) // a failed read fails again below
	if declared := xmlEncoding.FindSubmatch(head); declared != nil && isUTF8(s.encoding) && !strings.Contains(string(declared[1]), "16") {
		if _, err := htmlindex.Get(string(declared[1])); err == nil {
			s.encoding = string(declared[1])
		}
	}
	t, err := s.newTree()
	if err != nil {
		return err
	}
	text, err := t.locate(sketchXML)
	if err != nil {
		return err
	}
	if len(t.path) == 0 {
		t.path = []string{"*", "*"}
	}
	r := &xmlReader{tree: t, stream: markup.New(text)}
	if err := r.read(); err != nil {
		return t.explain(err, r.stream.Line())
	}
	return t.endDocument()
}

type xmlReader struct {
	*tree
	stream *markup.Stream
	record Record
	at     []byte
	// size counts the names and text of the record so far.
	size int
}

func (r *xmlReader) read() error {
	// matched counts the open elements that are on the path.
	for depth, matched := 0, 0; ; {
		line := r.stream.Line()
		token, err := r.stream.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.EndElement:
			depth--
			matched = min(matched, depth)
		case xml.StartElement:
			onPath := matched == depth && r.onPath(depth, element.Name.Local)
			r.reached = r.reached || onPath && depth >= len(r.path)-2
			if onPath && depth == len(r.path)-1 {
				if err := r.readRecord(element, line); err != nil {
					return err
				}
				continue
			}
			if onPath {
				matched++
			} else if matched == depth {
				r.pass(depth, element.Name.Local)
			}
			depth++
		}
	}
}

func (r *xmlReader) readRecord(start xml.StartElement, line int64) error {
	r.reset()
	r.record, r.at, r.size = Record{Line: line, Cells: r.record.Cells}, r.at[:0], 0
	if err := r.element(start); err != nil {
		return err
	}
	if r.repeated != "" {
		r.record.Raw = joinCells(r.cells)
	}
	return r.add(&r.record)
}

// element reads up to the end of an element whose path is r.at. The record's own text goes by the record's name.
func (r *xmlReader) element(start xml.StartElement) error {
	own := len(r.at)
	step := func(name string) {
		r.at = r.at[:own]
		if own > 0 {
			r.at = append(r.at, '/')
		}
		r.at, r.size = append(r.at, name...), r.size+len(name)
	}
	for _, attribute := range start.Attr {
		if name := attribute.Name; name.Space != "xmlns" && name.Local != "xmlns" && name.Space != "xsi" {
			step("@" + name.Local)
			if err := r.value([]byte(attribute.Value)); err != nil {
				return err
			}
		}
	}
	var text []byte
	var children map[string]int
	for r.size+len(text) <= maxRecordBytes {
		token, err := r.stream.Token()
		switch t := token.(type) {
		case xml.CharData:
			text = append(text, t...)
		case xml.StartElement:
			if children == nil {
				children = map[string]int{}
			}
			step(t.Name.Local)
			if children[t.Name.Local]++; children[t.Name.Local] > 1 {
				r.at = fmt.Appendf(r.at, "[%d]", children[t.Name.Local])
			}
			err = r.element(t)
		case xml.EndElement:
			r.at = r.at[:own]
			if own == 0 {
				step(start.Name.Local)
			}
			if len(trim(text)) == 0 && (children != nil || own == 0 || len(start.Attr) > 0) {
				r.put(r.slotOf(r.at), nil)
				return nil
			}
			return r.value(text)
		}
		if err != nil {
			return err
		}
	}
	return longBranch(r.record.Line)
}

func (r *xmlReader) value(text []byte) error {
	r.size += len(text)
	r.set(r.at, text)
	return checkText(text, r.encoding, r.record.Line)
}

func sketchXML(head []byte, o *outline) {
	for stream := markup.New(bytes.NewReader(head)); ; {
		token, err := stream.Token()
		if err != nil {
			return
		}
		switch element := token.(type) {
		case xml.StartElement:
			o.enter(element.Name.Local)
			for _, attribute := range element.Attr {
				if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
					o.enter("@" + attribute.Name.Local)
					o.leave()
				}
			}
		case xml.EndElement:
			o.leave()
		}
	}
}
