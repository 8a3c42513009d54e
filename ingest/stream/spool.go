package stream

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// ErrTaken means that another process is receiving the feed's messages.
var ErrTaken = message.Error("stream.already_receiving")

const (
	nameLayout = "2006-01-02T15.04.05.000000Z"
	// groupBytes bounds what waits in memory for one sync.
	groupBytes = 4 << 20
	roomPoll   = 100 * time.Millisecond
)

// Spool is the one writer of a feed's segments.
type Spool struct {
	// Sealed signals that there is a new segment to load.
	Sealed chan struct{}

	feed     *project.Feed
	folder   string
	lock     *flock.Flock
	notify   func(string)
	requests chan request
	closed   chan error
	full     atomic.Bool

	// The rest belongs to the goroutine that writes.
	open  *os.File
	begun time.Time
	// size is of the open segment, and waiting of the sealed ones when they were last counted.
	size, waiting int64
}

type request struct {
	entry *Entry
	done  chan error
}

// Open takes a feed's spool, and seals what a writer that died has left.
func Open(p *project.Project, feed *project.Feed, notify func(string)) (*Spool, error) {
	s := &Spool{
		Sealed: make(chan struct{}, 1), feed: feed, folder: Folder(p, feed), notify: notify,
		requests: make(chan request, 1024), closed: make(chan error, 1),
	}
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return nil, err
	}
	s.lock = flock.New(filepath.Join(s.folder, "lock"))
	if free, err := s.lock.TryLock(); err != nil || !free {
		return nil, cmp.Or(err, ErrTaken)
	}
	left, err := list(s.folder, openSuffix)
	for _, segment := range left {
		err = errors.Join(err, markSealed(segment.path))
	}
	// The folders on the way to a segment must outlast a power cut as well.
	for folder := s.folder; folder != p.Dir; folder = filepath.Dir(folder) {
		err = errors.Join(err, durable.SyncFolder(filepath.Dir(folder)))
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	s.measure()
	go s.write()
	return s, nil
}

// Append keeps the entry, which must not change meanwhile. The channel gets nil once it is safely on disk.
func (s *Spool) Append(entry *Entry) <-chan error {
	done := make(chan error, 1)
	s.requests <- request{entry, done}
	return done
}

// Full tells whether max_spool is reached, so that senders must wait.
func (s *Spool) Full() bool { return s.full.Load() }

// awaitRoom returns when the spool is not full.
func (s *Spool) awaitRoom(ctx context.Context) error {
	for s.Full() && ctx.Err() == nil {
		time.Sleep(roomPoll)
	}
	return ctx.Err()
}

// Close seals what there is. Nothing may be appended any more.
func (s *Spool) Close() error {
	close(s.requests)
	return errors.Join(<-s.closed, s.lock.Unlock())
}

func (s *Spool) write() {
	cut, look := time.NewTicker(time.Duration(s.feed.Source.Every)), time.NewTicker(roomPoll)
	defer cut.Stop()
	defer look.Stop()
	for {
		var err error
		select {
		case first, more := <-s.requests:
			if !more {
				s.closed <- s.seal()
				return
			}
			err = s.writeGroup(first)
		case <-cut.C:
			err = s.seal()
		case <-look.C:
			if s.Full() {
				s.measure()
			}
		}
		if err != nil {
			s.notify(message.Text("stream.spool_unwritable", "cause", err))
		}
	}
}

// writeGroup syncs all that is waiting at once.
func (s *Spool) writeGroup(first request) error {
	group, frames := []request{first}, first.entry.appendTo(nil)
	for len(s.requests) > 0 && len(frames) < groupBytes {
		next := <-s.requests
		group, frames = append(group, next), next.entry.appendTo(frames)
	}
	err := s.sync(frames)
	// Segments may have been loaded since the last count, so nobody is turned away on that alone.
	if s.reached() {
		s.measure()
	}
	for _, r := range group {
		r.done <- err
	}
	if err != nil || s.size >= int64(s.feed.Source.CutAt) || s.Full() {
		return errors.Join(err, s.seal())
	}
	return nil
}

func (s *Spool) sync(frames []byte) (err error) {
	if s.open == nil {
		if s.begun = s.begun.Add(time.Microsecond); s.begun.Before(time.Now()) {
			s.begun = time.Now().UTC().Truncate(time.Microsecond)
		}
		if s.open, err = os.OpenFile(filepath.Join(s.folder, s.begun.Format(nameLayout)+openSuffix), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err != nil {
			return err
		}
		frames, err = append([]byte(magic), frames...), durable.SyncFolder(s.folder)
	}
	if err == nil {
		_, err = s.open.Write(frames)
	}
	if err == nil {
		err = s.open.Sync()
	}
	if err != nil {
		return errors.Join(err, s.open.Truncate(s.size))
	}
	s.size += int64(len(frames))
	return nil
}

func (s *Spool) seal() error {
	if s.open == nil {
		return nil
	}
	err := errors.Join(s.open.Close(), markSealed(s.open.Name()))
	s.open, s.size = nil, 0
	s.measure()
	select {
	case s.Sealed <- struct{}{}:
	default:
	}
	return err
}

// markSealed needs no sync: a segment that comes back as open is sealed again, under the same name.
func markSealed(open string) error {
	if info, err := os.Stat(open); err == nil && info.Size() <= int64(len(magic)) {
		return os.Remove(open)
	}
	return os.Rename(open, strings.TrimSuffix(open, openSuffix)+sealedSuffix)
}

// measure also keeps the next name after the last, whatever the clock does.
func (s *Spool) measure() {
	sealed, _ := list(s.folder, sealedSuffix) // a folder that cannot be read fails the next write
	s.waiting = 0
	for _, segment := range sealed {
		s.waiting += segment.Size
		if begun, _ := time.Parse(nameLayout, segment.Name); begun.After(s.begun) {
			s.begun = begun
		}
	}
	if full := s.reached(); s.full.Swap(full) != full && full {
		s.notify(message.Text("stream.spool_full", "limit", humanize.IBytes(uint64(s.feed.Source.MaxSpool))))
	}
}

func (s *Spool) reached() bool { return s.waiting+s.size >= int64(s.feed.Source.MaxSpool) }
