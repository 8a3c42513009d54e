package api

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/message"
)

// uploadTimeout frees the place of a sender that has stalled.
const uploadTimeout = time.Minute

// passRecords gives a body of records, unpacked. It refuses one that is cut or too long.
func passRecords(c *gin.Context, gate *upload.Gate) (body *upload.Body, err error) {
	var from io.Reader = c.Request.Body
	switch strings.ToLower(cmp.Or(c.GetHeader("Content-Encoding"), "identity")) {
	case "gzip":
		upload.ReadWithin(c, uploadTimeout)
		if from, err = gzip.NewReader(from); err != nil {
			return nil, upload.Damaged(err)
		}
	case "identity":
	default:
		return nil, reply.NewFault(http.StatusUnsupportedMediaType, message.Error("request.encoding_unknown"))
	}
	return gate.Pass(c, from, stream.MaxMessage)
}

// readRecords refuses a body that is empty, or still packed.
func readRecords(body *upload.Body) ([]byte, error) {
	records := make([]byte, body.Size())
	switch _, err := io.ReadFull(body, records); {
	case err != nil:
		return nil, err
	case len(records) == 0:
		return nil, reply.NewFault(http.StatusBadRequest, message.Error("request.body_empty"))
	case bytes.HasPrefix(records, []byte("\x1f\x8b")):
		return nil, reply.NewFault(http.StatusUnsupportedMediaType, message.Error("request.gzip_undeclared"))
	}
	return records, nil
}
