package project

import (
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
)

// Position is a place in a project file. Line is 0 when the whole file is meant.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error is a fault in the project's files, which only editing them can mend.
type Error struct {
	At    Position
	Cause error
}

// Fault is an *Error with a message of the catalogue.
func Fault(at Position, code message.Code, args ...any) error {
	return &Error{At: at, Cause: message.New(code, args...)}
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// UsageError is a request for something that the project does not have or allow.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage is a UsageError with a message of the catalogue.
func Usage(code message.Code, args ...any) error { return AsUsage(message.New(code, args...)) }

// AsUsage blames the request for an error.
func AsUsage(err error) error { return UsageError{err} }

// ParameterError is a UsageError that one named part of a request has caused.
type ParameterError struct {
	Name string
	error
}

func (e ParameterError) Unwrap() error { return e.error }

// InParameter blames a parameter for a UsageError. It passes any other error on, and one that has its parameter.
func InParameter(name string, err error) error {
	_, usage := errors.AsType[UsageError](err)
	if _, blamed := errors.AsType[ParameterError](err); blamed || !usage {
		return err
	}
	return ParameterError{name, err}
}
