package message

import (
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/text/language"
)

// stored is a message as JSON. It holds nothing that the message's text does not show.
type stored struct {
	Code   Code               `json:"code"`
	Args   map[string]string  `json:"args,omitempty"`
	Causes map[string]*stored `json:"causes,omitempty"`
}

// Encode gives the code and the arguments, to be stored.
func (m *Message) Encode() string { return string(must(json.Marshal(m.stored()))) }

func (m *Message) stored() *stored {
	s := &stored{m.Code, map[string]string{}, map[string]*stored{}}
	for _, a := range m.args {
		if cause, ok := a.value.(*Message); ok {
			s.Causes[a.name] = cause.stored()
		} else {
			s.Args[a.name] = fmt.Sprint(a.value)
		}
	}
	return s
}

// Decode reads what Encode gave. The text stands in if nothing was encoded, or a code that this release lacks.
func Decode(encoded, text string) *Message {
	var s stored
	if json.Unmarshal([]byte(encoded), &s) == nil {
		if m, known := s.message(); known {
			return m
		}
	}
	return Plain(text)
}

func (s *stored) message() (m *Message, known bool) {
	if s == nil {
		return nil, false
	}
	m = &Message{Code: s.Code}
	for name, value := range s.Args {
		m.args = append(m.args, arg{name, value})
	}
	for name, inner := range s.Causes {
		cause, known := inner.message()
		if !known {
			return nil, false
		}
		m.args = append(m.args, arg{name, cause})
	}
	return m, embedded.render(language.English, m.Code, m.values(language.English)) != ""
}

// Equal tells, far faster than wording them, that two messages are the same. It may miss that they are.
func (m *Message) Equal(other *Message) bool {
	return m == other || m != nil && other != nil && m.Code == other.Code && slices.EqualFunc(m.args, other.args, func(a, b arg) bool {
		if _, wraps := a.value.(error); !wraps {
			return a == b
		}
		ours, _ := a.value.(*Message)
		theirs, _ := b.value.(*Message)
		return ours != nil && a.name == b.name && ours.Equal(theirs)
	})
}
