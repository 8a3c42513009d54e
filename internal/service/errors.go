package service

import (
	"errors"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Forbidden is a request that the asker has no right to.
type Forbidden struct{ error }

func (e Forbidden) Unwrap() error { return e.error }

// AsForbidden blames the asker's rights for an error.
func AsForbidden(err error) error { return Forbidden{err} }

func forbidden(code message.Code, args ...any) error { return Forbidden{message.New(code, args...)} }

// NotFound is a request for something that does not exist.
type NotFound struct{ error }

func (e NotFound) Unwrap() error { return e.error }

// AsNotFound says of an error that what was asked for does not exist.
func AsNotFound(err error) error { return NotFound{err} }

func notFound(code message.Code, args ...any) error { return NotFound{message.New(code, args...)} }

// Refused is a change that could not be made as things stand. Its reason is for the asker to read.
type Refused struct{ error }

func (e Refused) Unwrap() error { return e.error }

// StoreFault is a change that failed for a store's sake. Its reason is for the log alone.
type StoreFault struct{ error }

// ofStore tells a store's own error from one that Decant has worded.
func ofStore(err error) bool {
	_, refused := errors.AsType[*warehouse.Error](err)
	return refused || errors.Is(err, warehouse.ErrConnection) || control.IsFault(err)
}

// The reasons to come back later.
var (
	ErrStarting = message.Error("serve.starting")
	ErrTooFast  = message.Error("request.too_fast")
)

func invalid(parameter string, code message.Code, args ...any) error {
	return blame(parameter, message.New(code, args...))
}

func blame(parameter string, err error) error {
	return project.InParameter(parameter, project.AsUsage(err))
}

var errBeyond = forbidden("access.beyond_own_rights")
