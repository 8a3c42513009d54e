package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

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
	computing singleflight.Group
	// hits and misses are for the metrics.
	hits, misses atomic.Uint64
}

func cellsOf(a *Answer) int { return len(a.Rows) * len(a.Columns) }

func newAnswerCache() *answerCache {
	c := &answerCache{}
	c.answers, _ = simplelru.NewLRU(cachedAnswers, func(_ cacheKey, a *Answer) { c.cells -= cellsOf(a) }) // only a size below 1 fails
	return c
}

// get shares an answer but no error, which may be the computing asker's own, such as its cancellation.
func (c *answerCache) get(ctx context.Context, key cacheKey, compute func() (*Answer, error)) (*Answer, error) {
	for ctx.Err() == nil {
		computed := false
		shared, err, _ := c.computing.Do(fmt.Sprintf("%p %d %x", key.kpi, key.minute, key.request), func() (any, error) {
			if answer, found := c.cached(key); found {
				return answer, nil
			}
			computed = true
			c.misses.Add(1)
			answer, err := compute()
			if err == nil {
				c.keep(key, answer)
			}
			return answer, err
		})
		if !computed && err != nil {
			continue
		}
		if !computed {
			c.hits.Add(1)
		}
		answer, _ := shared.(*Answer)
		return answer, err
	}
	return nil, ctx.Err()
}

func (c *answerCache) cached(key cacheKey) (*Answer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers.Get(key)
}

func (c *answerCache) keep(key cacheKey, answer *Answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cellsOf(answer) <= cachedCells/4 {
		c.answers.Add(key, answer)
		for c.cells += cellsOf(answer); c.cells > cachedCells; {
			c.answers.RemoveOldest()
		}
	}
}

// CacheCounts says how many KPI requests the cache has answered, and how many it could not.
func (s *Service) CacheCounts() (hits, misses uint64) {
	return s.answers.hits.Load(), s.answers.misses.Load()
}
