package ingest

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/decant-etl/decant/ingest/internal/badbytes"
	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/xmlss"
	"github.com/decant-etl/decant/internal/base/message"
)

// readXML names each value of a record by its path, such as device/model, device/@id or tag[2].
func readXML(s *source) error {
	if s.settings.Records == "" && xmlss.Starts(s.textHead()) {
		return s.readXMLSpreadsheet()
	}
	s.followXMLDeclaration()
	t, err := s.newTree()
	if err != nil {
		return err
	}
	defer t.close()
	text, err := t.locate(sketchXML)
	if err != nil {
		return err
	}
	if len(t.path) == 0 {
		t.path = []string{"*", "*"}
	}
	r := &xmlReader{tree: t, stream: markup.New(text)}
	if err := r.read(); message.CodeOf(err) == "xml.damaged" {
		return t.explain(err, r.stream.Line())
	} else if err != nil {
		return err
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
	// values has all the texts of the record or the field that is being read.
	values []byte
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
			if depth--; matched > depth {
				matched = depth
				if err := r.leave(len(r.path) - 1 - depth); err != nil {
					return err
				}
			}
		case xml.StartElement:
			if e := r.holder(matched, element.Name.Local); e != nil && matched == depth && depth > 0 {
				if err := r.readField(e, element, line); err != nil {
					return err
				}
				continue
			}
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
				if err := r.enterElement(len(r.path)-matched, element, line); err != nil {
					return err
				}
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
	r.values = r.values[:0]
	if err := r.element(start); err != nil {
		return err
	}
	r.record.Raw, r.record.Cells = bytes.TrimSuffix(r.values, []byte("\t")), append(r.record.Cells[:0], r.cells...)
	if err := r.checked.see(&r.record); err != nil {
		return err
	}
	copy(r.cells, r.record.Cells) // as they were mended
	return r.add(&r.record)
}

// enterElement starts an element around the records.
func (r *xmlReader) enterElement(levels int, start xml.StartElement, line int64) error {
	e := r.around(levels)
	if e == nil {
		return nil
	}
	r.enter(levels)
	r.record.Line, r.at = line, r.at[:0]
	return r.readAround(e, func() error {
		r.attributes(start)
		return nil
	})
}

// readField reads a child of an element around the records.
func (r *xmlReader) readField(of *enclosing, start xml.StartElement, line int64) error {
	name := start.Name.Local
	r.record.Line, r.at, r.size = line, append(r.at[:0], name...), 0
	if of.met[name]++; of.met[name] > 1 {
		r.at = fmt.Appendf(r.at, "[%d]", of.met[name])
	}
	return r.readAround(of, func() error { return r.element(start) })
}

// readAround is readInto, after which bad bytes in a field that is read cost the element's records.
func (r *xmlReader) readAround(e *enclosing, read func() error) error {
	r.values = r.values[:0]
	err := r.readInto(e, read)
	if e.fault == nil {
		e.fault = r.checked.count.see(joinCells(e.fields.cells), r.encoding, r.record.Line)
	}
	return err
}

// step makes r.at the path of something in the element whose own path has a length.
func (r *xmlReader) step(own int, name string) {
	r.at = r.at[:own]
	if own > 0 {
		r.at = append(r.at, '/')
	}
	r.at, r.size = append(r.at, name...), r.size+len(name)
}

func (r *xmlReader) attributes(start xml.StartElement) {
	own := len(r.at)
	for _, attribute := range start.Attr {
		if name := attribute.Name; name.Space != "xmlns" && name.Local != "xmlns" && name.Space != "xsi" {
			r.step(own, "@"+name.Local)
			r.value([]byte(attribute.Value))
		}
	}
}

// element reads up to the end of an element whose path is r.at. The record's own text goes by the record's name.
func (r *xmlReader) element(start xml.StartElement) error {
	own := len(r.at)
	r.attributes(start)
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
			r.step(own, t.Name.Local)
			if children[t.Name.Local]++; children[t.Name.Local] > 1 {
				r.at = fmt.Appendf(r.at, "[%d]", children[t.Name.Local])
			}
			err = r.element(t)
		case xml.EndElement:
			r.at = r.at[:own]
			if own == 0 {
				r.step(own, start.Name.Local)
			}
			if len(trim(text)) == 0 && (children != nil || own == 0 || len(start.Attr) > 0) {
				r.put(r.slotOf(r.at), nil)
			} else {
				r.value(text)
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
	return longBranch(r.record.Line)
}

func (r *xmlReader) value(text []byte) {
	text = badbytes.Unescape(text)
	r.size, r.values = r.size+len(text), append(append(r.values, text...), '\t')
	r.set(r.at, text)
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
