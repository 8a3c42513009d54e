package console

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/decant-etl/decant/internal/desk"
	"github.com/decant-etl/decant/internal/project"
)

const (
	maxLoginForm = 16 << 10
	// maxTypedForm is as much as net/http takes of a form beside its files.
	maxTypedForm = 10 << 20
	maxForm      = desk.MaxUpload + 4<<20
	formTimeout  = 10 * time.Minute
)

// withForm runs work once the request's form is read. Its file lies on disk while work runs.
func (s *console) withForm(r *request, limit int64, work func() error) error {
	if s.origins.Check(r.Request) != nil {
		return desk.Forbidden(r.t("This form was sent from another site."))
	}
	unreadable := project.UsageError(r.t("The form could not be read. A file may have up to %v MiB.", desk.MaxUpload>>20))
	body, err := s.forms.Pass(r.gin, r.Body, limit)
	if err != nil {
		return unreadable
	}
	defer body.Done()
	r.Body = io.NopCloser(body)
	if err = r.ParseForm(); err == nil {
		err = r.ParseMultipartForm(0)
	}
	if err == nil {
		defer func() { _ = r.MultipartForm.RemoveAll() }()
	} else if !errors.Is(err, http.ErrNotMultipart) {
		return unreadable
	}
	r.form = maps.Clone(r.PostForm)
	return work()
}
