package serve

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// quietFor is how long the log leaves out what it has just said, since a feed's loop would say it every few seconds.
const quietFor = time.Hour

// recent remembers when each message was logged.
type recent struct{ said *lru.Cache[string, time.Time] }

func newRecent() *recent {
	said, _ := lru.New[string, time.Time](1000) // only a size below 1 fails
	return &recent{said}
}

func (r *recent) first(message string) bool {
	if at, found := r.said.Get(message); found && time.Since(at) < quietFor {
		return false
	}
	r.said.Add(message, time.Now())
	return true
}

// warn logs a message, unless it has lately.
func (s *Server) warn(message string) {
	if s.recent.first(message) {
		s.Log.Warn(message)
	}
}

func (s *Server) logBatch(b *control.Batch) {
	c := b.Counts
	switch b.Status {
	case control.Published:
		s.Log.Info("published", "batch", b.ID, "feed", b.Feed, "read", c.Read, "loaded", c.Loaded, "duplicate", c.Duplicate, "filtered", c.Filtered, "rejected", c.Rejected)
	case control.Held:
		s.warn(message.Text("doctor.batch_held", "batch", b.ID, "feed", b.Feed, "reason", b.Reason))
	}
	for _, file := range b.Files {
		for _, notice := range file.Details.Notices {
			s.warn(b.Feed + ": " + notice)
		}
	}
}

func (s *Server) logJob(run *control.JobRun, line control.JobLine) {
	s.Log.Info(line.Message, "job", run.Job, "run", run.ID, "step", line.Task)
}
