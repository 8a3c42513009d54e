package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/store/control"
)

// spoolSource is a stream, whose messages wait on disk. It can be compared only with files that it may also have.
type spoolSource struct{ fileSource }

// load loads the messages that wait on disk. A segment is removed only once the ledger has it as published, or a person has discarded it.
func (spoolSource) load(ctx context.Context, in *intake) error {
	// What is on disk is loaded even if the broker is out of reach.
	unreached := stream.Collect(ctx, in.locked.Reader.Project, in.feed, in.locked.Report)
	waiting, err := in.siftSpool(ctx)
	if err == nil {
		err = in.reviewHeld(ctx, waiting)
	}
	if err == nil {
		waiting, err = in.siftSpool(ctx)
	}
	if waiting = slices.DeleteFunc(waiting, func(c *candidate) bool { return c.entry.Status == control.Held }); err == nil && len(waiting) > 0 {
		if err = in.takeEach(ctx, waiting); err == nil {
			_, err = in.siftSpool(ctx)
		}
	}
	if unreached != nil {
		unreached = fmt.Errorf("feed %q: %w", in.feed.Name, unreached)
	}
	return errors.Join(unreached, err)
}

// siftSpool removes the segments that are dealt with, and gives the others.
func (in *intake) siftSpool(ctx context.Context) (waiting []*candidate, err error) {
	segments, err := stream.Sift(ctx, in.locked.Reader.Project, in.feed, in.control)
	for _, s := range segments {
		waiting = append(waiting, &candidate{entry: s.Entry, input: ingest.Input{Name: s.Entry.Name, Messages: in.messagesOf(s.Segment)}})
	}
	return waiting, err
}

// messagesOf numbers a segment's messages, and leaves out the requests that repeat an earlier one.
func (in *intake) messagesOf(segment stream.Segment) func(context.Context, func(*ingest.Message) error) error {
	return func(ctx context.Context, emit func(*ingest.Message) error) error {
		var number, keyed int64
		err := segment.Read(func(entry *stream.Entry) error {
			number++
			if entry.Key != "" {
				keyed++
				if first, err := in.control.Claim(ctx, in.feed.Name, entry.Key, entry.Digest, fmt.Sprint(segment.Name, " ", number)); err != nil || !first {
					return err
				}
			}
			if !in.feed.Source.Push {
				entry.Line = number
			}
			return emit(&entry.Message)
		})
		if err == nil && keyed > 0 {
			return in.control.ExpireReceipts(ctx)
		}
		return err
	}
}
