// Package export writes tables for people and for programs.
package export

import (
	"encoding/json"
	"strconv"
	"time"
)

// Kind says how a Value's text is to be taken.
type Kind uint8

// The kinds of value.
const (
	KindNull Kind = iota
	KindText
	KindNumber
	KindBool
	// KindJSON is a list or an object, already encoded.
	KindJSON
)

// Value is one cell. A number is kept as its exact digits. The zero Value is null.
type Value struct {
	Kind Kind
	Text string
}

// Text is a cell of text.
func Text(text string) Value { return Value{KindText, text} }

// TextOrNull is null for empty text.
func TextOrNull(text string) Value {
	if text == "" {
		return Value{}
	}
	return Text(text)
}

// Number is a cell with these digits, which must be a JSON number.
func Number(digits string) Value { return Value{KindNumber, digits} }

// Int is a cell with a whole number.
func Int[T ~int | ~int64 | ~uint32 | ~uint64](n T) Value {
	return Number(strconv.FormatInt(int64(n), 10))
}

// IntOrNull is null for 0, which no batch or run has as its number.
func IntOrNull(n int64) Value {
	if n == 0 {
		return Value{}
	}
	return Int(n)
}

// Bool is a cell that is true or false.
func Bool(b bool) Value { return Value{KindBool, strconv.FormatBool(b)} }

// Time is an instant as RFC 3339 in a zone. The zero time is null.
func Time(t time.Time, zone *time.Location) Value {
	if t.IsZero() {
		return Value{}
	}
	return Text(t.In(zone).Format(time.RFC3339Nano))
}

// List is a cell that holds a list of plain data.
func List[T comparable](items []T) Value { return nested(json.Marshal(append([]T{}, items...))) }

// Object is a cell that holds plain data by name.
func Object[T comparable](items map[string]T) Value {
	if items == nil {
		items = map[string]T{}
	}
	return nested(json.Marshal(items))
}

func nested(encoded []byte, err error) Value {
	if err != nil {
		panic(err) // only plain data is passed
	}
	return Value{KindJSON, string(encoded)}
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.Kind {
	case KindNull:
		return []byte("null"), nil
	case KindText:
		return json.Marshal(v.Text)
	default:
		return []byte(v.Text), nil
	}
}
