package api

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/stream"
)

// uploadTimeout frees the place of a sender that has stalled.
const uploadTimeout = time.Minute

// readWithin ends the reading of a request's body after so long.
func readWithin(c *gin.Context, limit time.Duration) {
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(limit)) // every server's writer takes one
}

// readBody refuses a body that is cut, empty or too long.
func readBody(c *gin.Context) []byte {
	readWithin(c, uploadTimeout)
	var from io.Reader = c.Request.Body
	var body []byte
	var err error
	switch encoding := strings.ToLower(cmp.Or(c.GetHeader("Content-Encoding"), "identity")); encoding {
	case "gzip":
		from, err = gzip.NewReader(from)
	case "identity":
	default:
		refuse(c, http.StatusUnsupportedMediaType, "Content-Encoding can only be gzip")
		return nil
	}
	if err == nil && c.Request.ContentLength <= stream.MaxMessage {
		body, err = io.ReadAll(io.LimitReader(from, stream.MaxMessage+1))
	}
	switch {
	case err != nil:
		refuse(c, http.StatusBadRequest, "the body is cut or damaged: "+err.Error())
	case max(int64(len(body)), c.Request.ContentLength) > stream.MaxMessage:
		refuse(c, http.StatusRequestEntityTooLarge, fmt.Sprintf("the limit is %d MiB a request, unpacked", stream.MaxMessage>>20))
	case len(body) == 0:
		refuse(c, http.StatusBadRequest, "the body is empty")
	case bytes.HasPrefix(body, []byte("\x1f\x8b")):
		refuse(c, http.StatusUnsupportedMediaType, "the body is gzip; say so with Content-Encoding: gzip")
	}
	return body
}

// sendersBody lays a failure to read it at the sender's door.
type sendersBody struct{ io.Reader }

func (b sendersBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if long, found := errors.AsType[*http.MaxBytesError](err); found {
		return n, reply.NewFault(http.StatusRequestEntityTooLarge, fmt.Sprintf("the limit is %d MiB", long.Limit>>20))
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, reply.NewFault(http.StatusBadRequest, "the body is cut or damaged: "+err.Error())
	}
	return n, err
}
