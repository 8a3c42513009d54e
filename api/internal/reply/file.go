package reply

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/spool"
)

var mediaTypes = map[string]string{
	"csv":  "text/csv; charset=utf-8",
	"xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	"json": "application/json",
}

// StaleHeader tells whether an answer rests on a stale model. A file has no place for that, so its ETag covers the header.
const StaleHeader = "Decant-Stale"

// File answers with a download. It is made whole on disk first, so that a failure is an error and never a shorter file.
func File(w http.ResponseWriter, r *http.Request, name, format string, write func(io.Writer) error) error {
	whole, err := spool.File("")
	if err != nil {
		return err
	}
	defer func() { _ = whole.Close() }()
	digest := sha256.New()
	if err := write(io.MultiWriter(whole, digest)); err != nil {
		return err
	}
	digest.Write([]byte(w.Header().Get(StaleHeader)))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + "." + format}))
	send(w, r, format, digest.Sum(nil), whole)
	return nil
}

// Bytes is File for content that is made already, under a name that ends in its format.
func Bytes(w http.ResponseWriter, r *http.Request, name string, content []byte) error {
	extension := path.Ext(name)
	return File(w, r, strings.TrimSuffix(name, extension), extension[1:], func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}

// Table is File for a table in the format csv or xlsx.
func Table(w http.ResponseWriter, r *http.Request, name, format string, write func(export.Writer) error) error {
	return File(w, r, name, format, func(out io.Writer) error { return export.Write(format, out, write) })
}

// JSON answers with a body that is encoded already.
func JSON(w http.ResponseWriter, r *http.Request, body []byte) {
	digest := sha256.Sum256(body)
	send(w, r, "json", digest[:], bytes.NewReader(body))
}

// send answers 304 to a client that has the content already.
func send(w http.ResponseWriter, r *http.Request, format string, digest []byte, content io.ReadSeeker) {
	w.Header().Set("Content-Type", cmp.Or(mediaTypes[format], "application/octet-stream"))
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%.12x"`, digest))
	http.ServeContent(w, r, "", time.Time{}, content)
}
