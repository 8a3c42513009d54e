package ingest

import (
	"bytes"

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
	items, reached := itemsAt(text, r.tree, 0, false)
	if !reached {
		return r.malformed(line, text, message.New("record.message_lacks_records", "path", joinPath(r.path)))
	}
	for _, item := range items {
		if err := r.object(line, item); err != nil {
			return err
		}
	}
	return nil
}

// itemsAt gives the records in valid JSON that lies so many steps down the path.
func itemsAt(text []byte, t *tree, depth int, listed bool) (items [][]byte, reached bool) {
	list := text[0] == '[' && !listed
	if reached = depth == len(t.path); reached && !list {
		return [][]byte{text}, true
	} else if !list && text[0] != '{' {
		return nil, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for _, _ = decoder.ReadToken(); decoder.PeekKind() != ']' && decoder.PeekKind() != '}'; {
		below, wanted := depth, true
		if !list {
			name, _ := decoder.ReadToken()
			below, wanted = depth+1, t.onPath(depth, name.String())
		}
		if value, _ := decoder.ReadValue(); wanted {
			more, found := itemsAt(text[decoder.InputOffset()-int64(len(value)):decoder.InputOffset()], t, below, list)
			items, reached = append(items, more...), reached || found
		}
	}
	return items, reached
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
