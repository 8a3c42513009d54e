// Package upload takes the bodies of requests in bounded memory and disk, however many come at once.
package upload

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
)

const (
	// small bodies never wait, since one for each connection is little.
	small = 64 << 10
	// places is how many larger ones are read at once, to disk.
	places = 8
)

// Gate lets a large body through once it has come whole, and while those that are being worked on leave room.
type Gate struct {
	room     int64
	patience time.Duration

	reading, working *semaphore.Weighted
}

// NewGate makes one for so many bytes at once, or for one larger body. A sender has patience to send its body.
func NewGate(room int64, patience time.Duration) *Gate {
	return &Gate{room, patience, semaphore.NewWeighted(places), semaphore.NewWeighted(room)}
}

// Body has passed a gate. Its room is free again once Done is called.
type Body struct {
	*io.SectionReader
	Done func()
}

// Pass reads a request's body from a reader, which may unpack it. What is wrong with it is a *reply.Fault.
func (g *Gate) Pass(c *gin.Context, from io.Reader, limit int64) (*Body, error) {
	if c.Request.ContentLength > limit {
		return nil, tooLong(limit)
	}
	kept, room := spool.New(small), int64(0)
	from = Limited(c, from, limit, g.patience)
	// A deadline that passed later would end the request's work too.
	defer func() { _ = http.NewResponseController(c.Writer).SetReadDeadline(time.Time{}) }()
	_, err := io.CopyN(kept, from, small)
	if err == nil {
		room, err = g.awaitRoom(c, kept, from)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		kept.Close()
		return nil, err
	}
	return &Body{io.NewSectionReader(kept, 0, kept.Size()), func() {
		kept.Close()
		g.working.Release(room)
	}}, nil
}

// awaitRoom reads the rest of a large body, and keeps its place until the body can be worked on.
func (g *Gate) awaitRoom(c *gin.Context, kept *spool.Spool, rest io.Reader) (int64, error) {
	if err := g.reading.Acquire(c.Request.Context(), 1); err != nil {
		return 0, err
	}
	defer g.reading.Release(1)
	ReadWithin(c, g.patience)
	if _, err := io.Copy(kept, rest); err != nil {
		return 0, err
	}
	room := min(kept.Size(), g.room)
	return room, g.working.Acquire(c.Request.Context(), room)
}

// ReadWithin ends the reading of a request's body after so long.
func ReadWithin(c *gin.Context, patience time.Duration) {
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(patience)) // every server's writer takes one
}

// Limited is a body that must end within a length and a time. Its errors are the sender's, as *reply.Fault.
func Limited(c *gin.Context, from io.Reader, limit int64, patience time.Duration) io.Reader {
	ReadWithin(c, patience)
	return sendersBody{http.MaxBytesReader(c.Writer, io.NopCloser(from), limit)}
}

type sendersBody struct{ io.Reader }

func (b sendersBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if long, found := errors.AsType[*http.MaxBytesError](err); found {
		return n, tooLong(long.Limit)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, Damaged(err)
	}
	return n, err
}

func tooLong(limit int64) error {
	return reply.NewFault(http.StatusRequestEntityTooLarge, message.Error("request.body_too_large", "limit", limit>>20))
}

// Damaged blames the sender for a failure to read a body.
func Damaged(cause error) error {
	return reply.NewFault(http.StatusBadRequest, message.Error("request.body_damaged", "cause", cause))
}
