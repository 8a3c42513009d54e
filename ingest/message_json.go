package ingest

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/decant-etl/decant/internal/base/message"
)

func validJSON(text []byte) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true))
}

// document reads one JSON value: a record, a list of them, or something that has them at `records`.
func (r *messageReader) document(line int64, text []byte) error {
	if text = trim(text); len(r.path) == 0 && text[0] != '[' {
		return r.object(line, text)
	}
	if !validJSON(text) {
		return r.malformed(line, text, message.New("record.message_not_json"))
	}
	reached, err := r.descend(line, text, 0, false)
	if err == nil && !reached {
		return r.malformed(line, text, message.New("record.message_lacks_records", "path", joinPath(r.path)))
	}
	return err
}

// descend reads the records in valid JSON that lies so many steps down the path.
func (r *messageReader) descend(line int64, text []byte, depth int, listed bool) (reached bool, err error) {
	list, levels := text[0] == '[' && !listed, len(r.path)-depth
	if reached = levels == 0; reached && !list {
		return true, r.object(line, text)
	} else if !list && text[0] != '{' {
		return false, nil
	} else if !list {
		r.enter(levels)
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for _, _ = decoder.ReadToken(); err == nil && decoder.PeekKind() != ']' && decoder.PeekKind() != '}'; {
		var name string
		if !list {
			token, _ := decoder.ReadToken()
			name = token.String()
		}
		value, _ := decoder.ReadValue()
		value = text[decoder.InputOffset()-int64(len(value)) : decoder.InputOffset()]
		var found bool
		switch e := r.holder(depth, name); {
		case list:
			found, err = r.descend(line, value, depth, true)
		case e != nil:
			if wrong := cmp.Or(checkText(value, r.encoding, line), r.json.flattenField(e, name, value)); wrong != nil {
				e.fault = message.Of(wrong)
			}
		case r.onPath(depth, name):
			found, err = r.descend(line, value, depth+1, false)
		}
		reached = reached || found
	}
	if err == nil && !list {
		err = r.leave(levels)
	}
	return reached, err
}

func (r *messageReader) object(line int64, text []byte) error {
	return r.whole(line, text, func() error {
		err := r.json.flatten(&r.record)
		if r.record.Malformed != nil {
			r.record.Malformed = message.New("record.object_invalid")
		}
		return err
	})
}
