package serve

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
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
