// Package ingest turns a feed's inputs into typed column blocks.
//
// A format cuts its input into pieces in one pass. Workers on all cores split the pieces into
// records, type and check each cell, and stream the result to ODS_TMP. A bad row is data: it
// travels in the same blocks, with its problems.
package ingest

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// maxWorkers bounds the loader's memory on a machine with many cores.
const maxWorkers = 6

// Options are what a read needs beside the feed.
type Options struct {
	// Secret keys the row hashes.
	Secret [16]byte
	// DeviceKeys decrypt HJ 212 packets.
	DeviceKeys hj212.Keys
	// Size is the inputs' bytes, if they are known.
	Size int64
	// Insert stores blocks until next returns io.EOF. Several calls run at once.
	Insert func(ctx context.Context, next func() (warehouse.Block, error)) error
	// Progress is told of further rows and bytes, from several goroutines. It is optional.
	Progress func(rows, bytes int64)
}

// piece is a run of one input's records that any worker can take.
type piece struct {
	input    int
	firstRow uint64
	layout   *layout
	// place counts the layout's pieces, and text holds the cells of this one.
	place int
	text  []byte
	// records calls emit for each record. An error fails the input.
	records func(emit func(*Record)) error
}

// reading is the state that the cutter and the workers share.
type reading struct {
	feed    *project.Feed
	options Options
	pieces  chan piece
	nextRow uint64
	repeats repeatFilter
	workers int

	mu      sync.Mutex
	tallies []Tally
}

// Read passes every record of the inputs to Insert, and returns a tally for each input.
// Rows are numbered in their order, from 1, with gaps. An input that cannot be read to its end
// has an error in its tally, and the caller must then throw away all that was inserted.
func Read(ctx context.Context, feed *project.Feed, inputs []Input, options Options) ([]Tally, error) {
	if options.Progress == nil {
		options.Progress = func(int64, int64) {}
	}
	r := &reading{feed: feed, options: options, pieces: make(chan piece, 1), nextRow: 1, tallies: make([]Tally, len(inputs))}
	if len(feed.Key) > 0 {
		r.repeats = newRepeatFilter(options.Size)
	}
	r.workers = min(runtime.GOMAXPROCS(0), maxWorkers)
	builders := make([]*builder, r.workers)
	for i := range builders {
		var err error
		if builders[i], err = newBuilder(feed, options.Secret); err != nil {
			return nil, err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, b := range builders {
		group.Go(func() error {
			return options.Insert(ctx, func() (warehouse.Block, error) { return r.fill(b) })
		})
	}
	group.Go(func() error {
		defer close(r.pieces)
		for i, input := range inputs {
			err := r.source(ctx, i, input).read()
			r.update(i, func(t *Tally) { t.fail(err, r.nextRow) })
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return r.tallies, err
	}
	for i := range r.tallies {
		r.tallies[i].finish()
	}
	return r.tallies, nil
}

// fill builds the next block from as many pieces as it takes.
func (r *reading) fill(b *builder) (warehouse.Block, error) {
	b.reset()
	for p := range r.pieces {
		rows := b.rows
		b.start(p)
		err := p.records(b.add)
		b.finish()
		r.options.Progress(int64(b.rows-rows), 0)
		r.update(p.input, func(t *Tally) {
			b.report(t)
			t.fail(err, p.firstRow)
		})
		if b.full(r.workers) {
			break
		}
	}
	if b.rows == 0 {
		return warehouse.Block{}, io.EOF
	}
	return b.block(r.repeats), nil
}

func (r *reading) update(input int, change func(*Tally)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.tallies[input])
}

// Check reports, as a *project.Error, a setting of the feed that the reader cannot work with.
func Check(feed *project.Feed) error {
	name := feed.Source.Format
	switch messages := feed.Source.HasMessages(); {
	case name == "":
	case messages && !slices.Contains(messageFormats, name):
		return &project.Error{At: feed.At("source.format"), Cause: project.UnknownName("noun.format_of_messages", name, messageFormats)}
	case !messages && !slices.Contains(formatNames(), name):
		return &project.Error{At: feed.At("source.format"), Cause: project.UnknownName("noun.format", name, formatNames())}
	}
	_, err := newBuilder(feed, [16]byte{})
	return err
}
