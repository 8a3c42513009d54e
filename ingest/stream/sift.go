package stream

import (
	"context"
	"errors"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Waiting is a segment that is still to be loaded or released, with its entry for the register.
type Waiting struct {
	Segment Segment
	Entry   control.File
}

// Sift removes the segments that the ledger has as published or discarded, and gives the others.
func Sift(ctx context.Context, p *project.Project, feed *project.Feed, ledger *control.Store) (waiting []Waiting, err error) {
	segments, err := Segments(p, feed)
	if err != nil || len(segments) == 0 {
		return nil, err
	}
	names := make([]string, len(segments))
	for i, segment := range segments {
		names[i] = "spool " + segment.Name
	}
	known, err := ledger.KnownFiles(ctx, feed.Name, names, nil)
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
			waiting = append(waiting, Waiting{segment, control.File{Name: names[i], Size: segment.Size, Status: status}})
		}
	}
	return waiting, err
}
