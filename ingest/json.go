package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/decant-etl/decant/ingest/internal/badbytes"
	"github.com/decant-etl/decant/internal/base/message"
)

// readJSON reads one document, or several in a row. A list on the way to the records stands for each of its items.
func readJSON(s *source) error {
	t, err := s.newTree()
	if err != nil {
		return err
	}
	defer t.close()
	text, err := t.locate(sketchJSON)
	if err != nil {
		return err
	}
	r := &jsonReader{flattener: flattener{tree: t}, from: &lineMeter{Reader: text, line: 1}}
	r.decoder = jsontext.NewDecoder(r.from, jsontext.AllowDuplicateNames(true))
	for err == nil && r.decoder.PeekKind() != 0 {
		err = r.value(0, false)
	}
	if err == nil {
		if _, err = r.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return t.endDocument()
		}
	}
	if errors.Is(err, errLongRecord) {
		return longBranch(r.from.line)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && r.from.failure == nil {
		if syntax.Err.Error() == "exceeded max depth" { // the decoder's own limit, which has no exported error
			return tooDeep(r.from.lineAt(syntax.ByteOffset))
		}
		line := r.from.lineAt(syntax.ByteOffset)
		return t.explain(message.Error("file.json_damaged", "line", line, "cause", syntax.Err), line)
	}
	return cmp.Or(r.from.failure, err)
}

type jsonReader struct {
	flattener
	from    *lineMeter
	decoder *jsontext.Decoder
}

// value reads the next value, which lies so many steps down the path.
func (r *jsonReader) value(depth int, listed bool) error {
	kind, arrived := r.decoder.PeekKind(), depth == len(r.path)
	r.reached = r.reached || arrived
	switch {
	case kind == '[' && !listed:
		return r.each(func() error { return r.value(depth, true) })
	case arrived && (listed || kind != 'n'):
		return r.record()
	case kind == '{':
		return r.object(depth)
	}
	return r.skip()
}

// object reads an object that lies on the way to the records.
func (r *jsonReader) object(depth int) error {
	levels := len(r.path) - depth
	r.enter(levels)
	err := r.each(func() error {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		// A name that cannot be read may be that of records.
		if err := checkText(badbytes.Unescape([]byte(name)), r.encoding, r.from.lineAt(r.decoder.InputOffset())); err != nil {
			return err
		}
		if e := r.holder(depth, name); e != nil {
			return r.field(e, name)
		}
		if r.onPath(depth, name) {
			return r.value(depth+1, false)
		}
		if next := r.decoder.PeekKind(); next == '[' || next == '{' {
			r.pass(depth, name)
		}
		return r.skip()
	})
	if err != nil {
		return err
	}
	return r.leave(levels)
}

// field reads a member of an object around the records.
func (r *jsonReader) field(of *enclosing, name string) error {
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return err
	}
	if len(raw) > maxRecordBytes {
		return errLongRecord
	}
	line := r.from.lineAt(r.decoder.InputOffset())
	of.fault = cmp.Or(of.fault, r.checked.count.see(badbytes.Unescape(raw), r.encoding, line))
	return r.flattenField(of, name, raw)
}

// each reads a list or an object, with one call of item for each thing in it.
func (r *jsonReader) each(item func() error) error {
	_, err := r.decoder.ReadToken()
	if r.decoder.StackDepth() > maxDepth {
		return tooDeep(r.from.lineAt(r.decoder.InputOffset()))
	}
	for err == nil {
		r.from.lineAt(r.decoder.InputOffset())
		if kind := r.decoder.PeekKind(); kind == ']' || kind == '}' || kind == 0 {
			_, err = r.decoder.ReadToken()
			return err
		}
		err = item()
	}
	return err
}

func (r *jsonReader) skip() error {
	if kind := r.decoder.PeekKind(); kind == '[' || kind == '{' {
		return r.each(r.skip)
	}
	_, err := r.decoder.ReadToken()
	return err
}

func (r *jsonReader) record() error {
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return err
	}
	r.current = Record{Line: r.from.lineAt(r.decoder.InputOffset() - int64(len(raw))), Raw: badbytes.Unescape(raw), Cells: r.current.Cells}
	r.from.lineAt(r.decoder.InputOffset())
	if len(raw) > maxRecordBytes {
		return errLongRecord
	}
	if err := r.checked.see(&r.current); err != nil {
		return err
	}
	if r.current.Malformed != nil {
		r.reset()
	} else if err := r.flatten(&r.current); err != nil {
		return err
	}
	return r.add(&r.current)
}

func tooDeep(line int64) error {
	return message.Error("file.nested_too_deep", "line", line, "limit", maxDepth)
}

// lineMeter tells the line of an offset, for offsets that never go back. It fails a read when the
// decoder holds far more than a record that it has not yet given out.
type lineMeter struct {
	io.Reader
	// ahead is the text that was read past the last offset asked for, which is on line.
	ahead bytes.Buffer
	line  int64
	read  int64
	// failure is an error of the text itself.
	failure error
}

func (m *lineMeter) Read(buffer []byte) (int, error) {
	if m.ahead.Len() > 2*maxRecordBytes {
		return 0, errLongRecord
	}
	n, err := m.Reader.Read(buffer[:min(len(buffer), 64<<10)])
	m.ahead.Write(buffer[:n])
	m.read += int64(n)
	if err != io.EOF {
		m.failure = err
	}
	return n, err
}

func (m *lineMeter) lineAt(offset int64) int64 {
	m.line += int64(bytes.Count(m.ahead.Next(max(0, m.ahead.Len()-int(m.read-offset))), newline))
	return m.line
}

func sketchJSON(head []byte, o *outline) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), jsontext.AllowDuplicateNames(true))
	var value func() bool
	value = func() bool {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() > maxDepth {
			return false
		}
		kind := token.Kind()
		if kind != '[' && kind != '{' {
			return true
		}
		o.current().listed = o.current().listed || kind == '['
		for next := decoder.PeekKind(); next != ']' && next != '}'; next = decoder.PeekKind() {
			if kind == '{' {
				if token, err = decoder.ReadToken(); err != nil {
					return false
				}
				o.enter(token.String())
			}
			if !value() {
				return false
			}
			if kind == '{' {
				o.leave()
			}
		}
		_, err = decoder.ReadToken()
		return err == nil
	}
	for documents := 0; value(); documents++ {
		o.root.listed = o.root.listed || documents > 0
	}
}
