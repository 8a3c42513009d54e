package console

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

const (
	maxLoginForm = 16 << 10
	// maxTypedForm is as much as net/http takes of a form beside its files.
	maxTypedForm = 10 << 20
	maxForm      = service.MaxUpload + 4<<20
	formTimeout  = 10 * time.Minute
)

// withForm runs work once the request's form is read. Its file lies on disk while work runs.
func (s *console) withForm(r *request, limit int64, work func() error) error {
	if s.origins.Check(r.Request) != nil {
		return service.AsForbidden(message.Plain(r.t("This form was sent from another site.")))
	}
	body, err := s.forms.Pass(r.gin, r.Body, limit)
	if err != nil {
		return r.unreadable(err)
	}
	defer body.Done()
	r.Body = io.NopCloser(body)
	if err = r.ParseForm(); err == nil {
		err = r.ParseMultipartForm(0)
	}
	if err == nil {
		defer func() { _ = r.MultipartForm.RemoveAll() }()
	} else if !errors.Is(err, http.ErrNotMultipart) {
		return r.unreadable(err)
	}
	r.form = maps.Clone(r.PostForm)
	return work()
}

// unreadable tells a form that is too large from a damaged one, and both from the server's own disk failing.
func (r *request) unreadable(cause error) error {
	if _, onDisk := errors.AsType[*fs.PathError](cause); onDisk {
		fault := reply.NewFault(http.StatusServiceUnavailable, message.Plain(r.t("The server could not keep the form in its temporary folder. Its log says why.")))
		fault.Cause = cause
		return fault
	}
	if reply.FaultOf(cause).Status == http.StatusRequestEntityTooLarge || errors.Is(cause, multipart.ErrMessageTooLarge) {
		return project.AsUsage(message.Plain(r.t("The form is too large. A file may have up to %v MiB.", service.MaxUpload>>20)))
	}
	return project.AsUsage(message.Plain(r.t("The form did not arrive whole. Send it again.")))
}
