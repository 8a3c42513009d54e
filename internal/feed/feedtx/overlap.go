package feedtx

import "sync"

// smallBatch is the most bytes of input of a batch that runs beside other work.
const smallBatch = 2 << 20

// Overlap has several feeds of a process worked on side by side. Their work takes turns, so that it needs little more memory than
// one feed's. Only a small batch, which mostly waits for the stores, goes on out of turn.
type Overlap struct {
	turn, notifying sync.Mutex
}

// Join gives the Manager for one feed. It calls yield whenever that has begun a small batch, and leaves the turn to the next.
func (o *Overlap) Join(m *Manager, yield func()) *Manager {
	other := *m
	other.turn, other.Options.Progress = &o.turn, &yielding{Progress: m.Options.Progress, turn: &o.turn, yield: yield}
	other.Options.Notify = func(message string) {
		o.notifying.Lock()
		defer o.notifying.Unlock()
		m.Options.Notify(message)
	}
	return &other
}

// yielding gives up the turn for the length of a small batch, whose progress is not shown.
type yielding struct {
	Progress
	turn  *sync.Mutex
	yield func()
	// shown is set meanwhile.
	shown Progress
}

func (y *yielding) Start(feed string, bytes int64) {
	if bytes > 0 && bytes <= smallBatch {
		y.shown, y.Progress = y.Progress, silent{}
		y.turn.Unlock()
		y.yield()
	}
	y.Progress.Start(feed, bytes)
}

func (y *yielding) Finish() {
	y.Progress.Finish()
	if y.shown != nil {
		y.turn.Lock()
		y.shown, y.Progress = nil, y.shown
	}
}
