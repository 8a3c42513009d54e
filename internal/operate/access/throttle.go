package access

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// tracked is how many keys a Throttle remembers.
const tracked = 100_000

// Throttle keeps a bucket of tries for each of many keys.
type Throttle struct {
	mu      sync.Mutex
	buckets *lru.Cache[string, *rate.Limiter]
}

// Bucket is the key's own, with these settings.
func (t *Throttle) Bucket(key string, refill rate.Limit, size int) *rate.Limiter {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.buckets == nil {
		t.buckets, _ = lru.New[string, *rate.Limiter](tracked) // only a size below 1 fails
	}
	bucket, known := t.buckets.Get(key)
	if !known || bucket.Limit() != refill {
		bucket = rate.NewLimiter(refill, size)
		t.buckets.Add(key, bucket)
	}
	return bucket
}
