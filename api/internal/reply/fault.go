// Package reply has what the API and the console answer alike: errors and files.
package reply

import (
	"context"
	"errors"
	"net/http"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

// IdentityKey is where a request keeps who has made it, for the log.
const IdentityKey = "identity"

// Fault is an error as RFC 9457 has it.
type Fault struct {
	Title     string       `json:"title"`
	Status    int          `json:"status"`
	Code      message.Code `json:"code" doc:"Names the error in every release, however its detail is worded."`
	Detail    string       `json:"detail"`
	Parameter string       `json:"parameter,omitempty" doc:"The parameter or field at fault."`
	Approval  int64        `json:"approval,omitempty" doc:"With the status 202, the request that waits for a second person."`

	// Cause is set where it is for the log alone.
	Cause error `json:"-"`
}

// NewFault titles a fault after its status.
func NewFault(status int, err error) *Fault {
	return &Fault{Title: http.StatusText(status), Status: status, Code: message.CodeOf(err), Detail: err.Error()}
}

func (f *Fault) Error() string { return f.Detail }

// GetStatus is its HTTP status.
func (f *Fault) GetStatus() int { return f.Status }

// ContentType is its media type, whatever was asked for.
func (f *Fault) ContentType(string) string {
	if f.Status == http.StatusAccepted {
		return "application/json"
	}
	return "application/problem+json"
}

func is[T error](err error) bool {
	_, found := errors.AsType[T](err)
	return found
}

// FaultOf chooses an error's status. A store's own words may quote rows that the asker must not see, so they are kept back.
func FaultOf(err error) *Fault {
	if chosen, found := errors.AsType[*Fault](err); found {
		return chosen
	}
	if requested, found := errors.AsType[service.Requested](err); found {
		f := NewFault(http.StatusAccepted, requested)
		f.Approval = requested.ID
		return f
	}
	if unanswered, found := errors.AsType[access.Unanswered](err); found {
		f := NewFault(http.StatusServiceUnavailable, unanswered)
		f.Cause = unanswered.Cause
		return f
	}
	status := 0
	switch {
	case is[service.Forbidden](err), is[access.Denied](err):
		status = http.StatusForbidden
	case is[service.NotFound](err):
		status = http.StatusNotFound
	case is[*project.Error](err):
		status = http.StatusUnprocessableEntity
	case is[project.UsageError](err):
		status = http.StatusBadRequest
	case errors.Is(err, access.ErrUnknown), errors.Is(err, access.ErrWrongPassword), errors.Is(err, access.ErrNoSession):
		status = http.StatusUnauthorized
	case errors.Is(err, service.ErrTooFast), errors.Is(err, access.ErrThrottled):
		status = http.StatusTooManyRequests
	case errors.Is(err, service.ErrStarting), errors.Is(err, access.ErrUnavailable), errors.Is(err, access.ErrUnconfirmed):
		status = http.StatusServiceUnavailable
	case is[service.Refused](err):
		status = http.StatusConflict
	case errors.Is(err, context.DeadlineExceeded):
		return NewFault(http.StatusGatewayTimeout, message.Error("request.timeout"))
	case errors.Is(err, context.Canceled):
		return NewFault(http.StatusRequestTimeout, message.Error("request.cancelled"))
	default:
		f := NewFault(http.StatusServiceUnavailable, message.Error("request.store_failed"))
		f.Cause = err
		return f
	}
	f := NewFault(status, err)
	if blamed, found := errors.AsType[project.ParameterError](err); found {
		f.Parameter = blamed.Name
	}
	return f
}
