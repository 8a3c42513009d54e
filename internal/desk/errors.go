package desk

import (
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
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

// The reasons to come back later.
var (
	ErrStarting = errors.New("the stores are not open yet")
	ErrTooFast  = errors.New("too many requests; slow down")
)

func invalid(parameter, format string, args ...any) error {
	return project.InParameter(parameter, project.UsageError(fmt.Sprintf(format, args...)))
}

const errBeyond = Forbidden("these rights reach further than your own")
