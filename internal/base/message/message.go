// Package message words all that users read, from one catalogue.
//
// To add a message, give it a line in catalogue/en/AREA.yaml, under a code that starts with AREA:
//
//	feed.column_missing: 'the feed {{.feed}} has no column {{quote .column}}: {{.cause}}'
//
// Then call [Error], [New] or [Text] with the code, and a name and a value for each argument:
//
//	message.Error("feed.column_missing", "feed", f.Name, "column", name, "cause", err)
//
// An argument that is an error is wrapped, and a whole number named count chooses between the forms one and other.
// A helper may pass on its last parameters, (code message.Code, args ...any). The tests check its callers too.
// Programs and stored rejects rely on a code and the names of its arguments, so only the wording may change.
package message

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/language"
)

// Code names a message in every language and release.
type Code string

// Message is a code with its arguments. It is worded only when it is read.
type Message struct {
	Code Code
	args []arg
}

type arg struct {
	name  string
	value any // a string, a number or an error
}

// New takes the arguments as pairs of a name and a value. Later changes to a value do not reach the message.
func New(code Code, args ...any) *Message {
	m := &Message{Code: code, args: make([]arg, len(args)/2)}
	for i := range m.args {
		name, _ := args[2*i].(string)
		switch value := args[2*i+1].(type) {
		case string, error, int, int32, int64, uint32, uint64, float64:
			m.args[i] = arg{name, value}
		case []byte:
			m.args[i] = arg{name, string(value)}
		default:
			m.args[i] = arg{name, fmt.Sprint(value)}
		}
	}
	return m
}

// Error is [New] as an error.
func Error(code Code, args ...any) error { return New(code, args...) }

// Text words a message at once, for a place that holds only text.
func Text(code Code, args ...any) string { return New(code, args...).Error() }

// Error words the message in English.
func (m *Message) Error() string { return m.In(language.English) }

// Unwrap gives the arguments that are errors.
func (m *Message) Unwrap() (causes []error) {
	for _, a := range m.args {
		if cause, ok := a.value.(error); ok {
			causes = append(causes, cause)
		}
	}
	return causes
}

// In words the message in a language, or in English where that lacks it.
func (m *Message) In(lang language.Tag) string {
	values := m.values(lang)
	if text := embedded.render(lang, m.Code, values); text != "" || m.Code == Unknown {
		return text
	}
	return fmt.Sprint(m.Code, " ", values)
}

func (m *Message) values(lang language.Tag) map[string]any {
	values := make(map[string]any, len(m.args))
	for _, a := range m.args {
		values[a.name] = a.value
		if cause, ok := a.value.(error); ok {
			values[a.name] = Translate(cause, lang)
		}
	}
	return values
}

// Translate is an error's text, with each message that it wraps in the given language.
func Translate(err error, lang language.Tag) string {
	if lang == language.English {
		return err.Error()
	}
	var causes []error
	switch err := err.(type) { //nolint:errorlint // it takes the chain one link at a time
	case *Message:
		return err.In(lang)
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	case interface{ Unwrap() error }:
		causes = append(causes, err.Unwrap())
	}
	var pairs []string
	for _, cause := range causes {
		if cause != nil {
			pairs = append(pairs, cause.Error(), Translate(cause, lang))
		}
	}
	return strings.NewReplacer(pairs...).Replace(err.Error())
}

// Unknown is the code of an error that has only the words of a library or of the system.
const Unknown Code = "unknown"

// Plain is a text that has no code of its own.
func Plain(text string) *Message { return New(Unknown, "text", text) }

// Of is an error as one message.
func Of(err error) *Message {
	if m, ok := err.(*Message); ok { //nolint:errorlint // a wrapper's words would be lost
		return m
	}
	return New(Unknown, "text", err)
}

// CodeOf is the code of the outermost message in an error.
func CodeOf(err error) Code {
	if m, found := errors.AsType[*Message](err); found {
		return m.Code
	}
	return Unknown
}
