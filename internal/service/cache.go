package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

// The cache holds so many answers, of so many cells together.
const (
	cachedAnswers = 10_000
	cachedCells   = 1_000_000
)

type cacheKey struct {
	// kpi is another whenever the project's files are read anew.
	kpi *project.KPI
	// minute is in the key because relative and running periods follow the clock.
	minute int64
	// request is a digest, since a request may be long.
	request [sha256.Size]byte
}

func answerKey(k *project.KPI, request kpi.Request, standing control.Standing) cacheKey {
	text, _ := json.Marshal(struct { // it is plain data
		kpi.Request
		control.Standing
	}{request, standing})
	return cacheKey{k, time.Now().Unix() / 60, sha256.Sum256(text)}
}

// answerCache also lets one asker compute for all who ask the same at once.
type answerCache struct {
	mu        sync.Mutex
	answers   *simplelru.LRU[cacheKey, *Answer]
	cells     int
	computing map[cacheKey]chan struct{}
	// hits and misses are for the metrics.
	hits, misses uint64
}

func cellsOf(a *Answer) int { return len(a.Rows) * len(a.Columns) }

func newAnswerCache() *answerCache {
	c := &answerCache{computing: map[cacheKey]chan struct{}{}}
	c.answers, _ = simplelru.NewLRU(cachedAnswers, func(_ cacheKey, a *Answer) { c.cells -= cellsOf(a) }) // only a size below 1 fails
	return c
}

func (c *answerCache) get(ctx context.Context, key cacheKey, compute func() (*Answer, error)) (answer *Answer, err error) {
	c.mu.Lock()
	for c.computing[key] != nil {
		done := c.computing[key]
		c.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		c.mu.Lock()
	}
	if answer, found := c.answers.Get(key); found {
		c.hits++
		c.mu.Unlock()
		return answer, nil
	}
	c.misses++
	c.computing[key] = make(chan struct{})
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.computing[key])
		delete(c.computing, key)
		if answer != nil && err == nil && cellsOf(answer) <= cachedCells/4 {
			c.answers.Add(key, answer)
			for c.cells += cellsOf(answer); c.cells > cachedCells; {
				c.answers.RemoveOldest()
			}
		}
	}()
	return compute()
}

// CacheCounts says how many KPI requests the cache has answered, and how many it could not.
func (d *Desk) CacheCounts() (hits, misses uint64) {
	d.answers.mu.Lock()
	defer d.answers.mu.Unlock()
	return d.answers.hits, d.answers.misses
}
