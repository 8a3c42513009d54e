package service

import (
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Forbidden is a request that the asker has no right to.
type Forbidden string

func (e Forbidden) Error() string { return string(e) }

// NotFound is a request for something that does not exist.
type NotFound string

func (e NotFound) Error() string { return string(e) }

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
	ErrStarting = errors.New("the stores are not open yet")
	ErrTooFast  = errors.New("too many requests; slow down")
)

func invalid(parameter, format string, args ...any) error {
	return project.InParameter(parameter, project.UsageError(fmt.Sprintf(format, args...)))
}

const errBeyond = Forbidden("these rights reach further than your own")
