package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/store/control"
)

// takeSpool loads the messages that wait on disk. A segment is removed only once the ledger has it as published, or a person has discarded it.
func (in *intake) takeSpool(ctx context.Context) error {
	// What is on disk is loaded even if the broker is out of reach.
	unreached := stream.Collect(ctx, in.project, in.feed, func(message string) { in.notify(in.feed, "%s", message) })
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
	segments, err := stream.Segments(in.project, in.feed)
	if err != nil || len(segments) == 0 {
		return nil, err
	}
	names := make([]string, len(segments))
	for i, segment := range segments {
		names[i] = "spool " + segment.Name
	}
	known, err := in.control.KnownFiles(ctx, in.feed.Name, names, nil)
	if err != nil {
		return nil, err
	}
	statuses := map[string]control.Status{}
	for _, file := range known {
		statuses[file.Name] = file.Status
	}
	for i, segment := range segments {
		if status := statuses[names[i]]; status != "" && status != control.Held {
			err = errors.Join(err, segment.Remove())
		} else {
			waiting = append(waiting, &candidate{
				entry: control.File{Name: names[i], Size: segment.Size, Status: status},
				input: ingest.Input{Name: names[i], Messages: in.messagesOf(segment)},
			})
		}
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

// live tells whether the batch is of a stream, in which no sender may hold the others' rows back.
func (a *attempt) live() bool {
	return !a.batch.Mode.Whole() && len(a.inputs) > 0 && a.inputs[0].Messages != nil
}

// alert is what a stream does in place of being held.
func (a *attempt) alert(reason string) {
	details := &a.batch.Files[0].Details
	details.Notices = append(details.Notices, control.Alert+reason)
}
