package ingest

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/decant-etl/decant/internal/base/message"
)

// flattener names each value of a JSON record by its path, such as device.tags.0.
type flattener struct {
	*tree
	current Record
	raw     []byte
	buffer  bytes.Buffer
	tokens  jsontext.Decoder
	at      []byte
	scratch []byte
}

var errTooDeep = message.Error("file.too_deep")

// flatten reads record.Raw into the named cells. A number keeps its digits.
func (f *flattener) flatten(record *Record) error {
	f.reset()
	f.raw, f.at = trim(record.Raw), f.at[:0]
	if f.raw[0] != '{' && f.raw[0] != '[' {
		record.Malformed = message.New("record.not_an_object")
		return nil
	}
	f.buffer = *bytes.NewBuffer(f.raw)
	f.tokens.Reset(&f.buffer, jsontext.AllowDuplicateNames(true))
	err := f.value()
	if err == nil {
		if _, after := f.tokens.ReadToken(); !errors.Is(after, io.EOF) {
			record.Malformed = message.New("record.text_after_object")
		}
	} else if errors.Is(err, errTooDeep) {
		return tooDeep(record.Line)
	} else {
		record.Malformed = message.New("record.line_not_json")
	}
	return nil
}

// flattenField reads valid JSON as a member of an object around the records.
func (f *flattener) flattenField(of *enclosing, name string, raw []byte) error {
	f.raw, f.at, f.buffer = raw, append(f.at[:0], name...), *bytes.NewBuffer(raw)
	f.tokens.Reset(&f.buffer, jsontext.AllowDuplicateNames(true))
	return f.readInto(of, f.value)
}

func (f *flattener) value() error {
	kind := f.tokens.PeekKind()
	// A survey takes a list whole, and does not make a column of each item.
	if kind == '{' || kind == '[' && (f.survey == nil || len(f.at) == 0) {
		return f.container(kind)
	}
	text, err := f.tokens.ReadValue()
	switch {
	case err != nil:
	case kind == '"':
		f.scratch, err = jsontext.AppendUnquote(f.scratch[:0], text)
		f.set(f.at, f.scratch)
	case kind == 'n' || kind == '[':
		f.set(f.at, nil)
	default:
		f.localNumber(f.set(f.at, text))
	}
	return err
}

// container also offers a list or an object whole, as its JSON text.
func (f *flattener) container(kind jsontext.Kind) error {
	_, err := f.tokens.ReadToken()
	if f.tokens.StackDepth() > maxDepth {
		return errTooDeep
	}
	start, parent := f.tokens.InputOffset()-1, len(f.at)
	for index := 0; err == nil; index++ {
		f.at = f.at[:parent]
		if f.tokens.PeekKind() == '}' || f.tokens.PeekKind() == ']' {
			if _, err = f.tokens.ReadToken(); err == nil && parent > 0 {
				f.put(f.slotOf(f.at), f.raw[start:f.tokens.InputOffset()])
			}
			return err
		}
		if parent > 0 {
			f.at = append(f.at, '.')
		}
		var name jsontext.Value
		if kind == '[' {
			f.at = strconv.AppendInt(f.at, int64(index), 10)
		} else if name, err = f.tokens.ReadValue(); err == nil {
			f.at, err = jsontext.AppendUnquote(f.at, name)
		}
		if err == nil {
			err = f.value()
		}
	}
	return err
}
