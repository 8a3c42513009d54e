package service

import (
	"cmp"
	"io"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/approval"
)

// MaxUpload is the size of the largest file that may be sent in.
const MaxUpload = approval.MaxFile

// withUpload is export.WithFile for what somebody has sent.
func withUpload(name string, content io.Reader, work func(path string) error) error {
	return export.WithFile(name, func(path string) error {
		var size int64
		err := export.WriteFile(path, func(out io.Writer) (err error) {
			size, err = io.Copy(out, io.LimitReader(content, MaxUpload+1))
			return err
		})
		if err != nil || size > MaxUpload {
			return cmp.Or(err, invalid("file", "request.upload_too_large", "limit", MaxUpload>>20))
		}
		return work(path)
	})
}
