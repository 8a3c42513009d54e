package branch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// Parcel is a bundle that was in the outbox.
type Parcel struct {
	Feed, Sequence string
	Bytes          int64
	Sent           bool
}

// send goes on past a bundle that head office refuses, and drops it if a new series has taken its place.
// It stops at a link that is down.
func (o Office) send(ctx context.Context, to transport) (parcels []Parcel, failures error) {
	bundles, err := bundlesIn(o.folder(outbox))
	if err != nil {
		return nil, err
	}
	states, err := o.Control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	for _, bundle := range bundles {
		path := o.folder(outbox, bundle.name)
		info, err := os.Stat(path)
		if err != nil {
			return parcels, errors.Join(failures, err)
		}
		if to != nil {
			err = transfer(ctx, to, bundle, path, info.Size())
		}
		refused := isRefusal(err)
		if last := states[bundle.feed].Snapshot.Shipped; refused && last != nil && bundle.before(last.Series) {
			failures = errors.Join(failures, os.Remove(path))
			continue
		}
		if to != nil && err == nil {
			err = errors.Join(os.Chtimes(path, time.Time{}, time.Now()), os.Rename(path, o.folder(sent, bundle.name)))
		}
		parcels = append(parcels, Parcel{bundle.feed, bundle.sequence, info.Size(), to != nil && err == nil})
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("send bundle %s of %s: %w", bundle.sequence, bundle.feed, err))
			if !refused {
				to = nil
			}
		}
	}
	return parcels, failures
}

// transfer sends the pieces that have not gone the same way before.
func transfer(ctx context.Context, to transport, bundle label, path string, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	noted, _ := os.ReadFile(path + progress) // without it, all pieces are sent
	done, _ := strconv.Atoi(strings.TrimPrefix(string(noted), to.way()+"\n"))
	p := piece{bundle, done + 1, int((size + pieceSize - 1) / pieceSize)}
	for p.number = min(p.number, p.of); p.number <= p.of && err == nil; p.number++ {
		from := int64(p.number-1) * pieceSize
		err = persist(ctx, func() error { return to.put(ctx, p, io.NewSectionReader(file, from, min(pieceSize, size-from))) })
		if err == nil {
			err = os.WriteFile(path+progress, fmt.Appendf(nil, "%s\n%d", to.way(), p.number), 0o600)
		}
	}
	if err == nil || isRefusal(err) {
		return errors.Join(err, os.RemoveAll(path+progress))
	}
	return err
}

// persist tries again through a short break. A longer one is left to the next call.
func persist(ctx context.Context, try func() error) error {
	for pause := 250 * time.Millisecond; ; pause *= 4 {
		err := try()
		if _, inUsage := errors.AsType[project.UsageError](err); err == nil || isRefusal(err) || inUsage || pause > time.Second {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
