package control

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
)

// sharedTimeout ends a shared read, which no one caller may cancel.
const sharedTimeout = 10 * time.Second

// shared lets callers who want the same at once share one read, as long as that began after they came. So none gets a stale result.
// The result must not be changed.
func shared[T []*Token | Standing](ctx context.Context, reads *singleflight.Group, key string, read func(context.Context) (T, error)) (none T, err error) {
	type dated struct {
		began time.Time
		value T
	}
	for came := time.Now(); ; {
		select {
		case <-ctx.Done():
			return none, ctx.Err()
		case outcome := <-reads.DoChan(key, func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sharedTimeout)
			defer cancel()
			began := time.Now()
			value, err := read(ctx)
			return dated{began, value}, err
		}):
			if result, _ := outcome.Val.(dated); !result.began.Before(came) {
				return result.value, outcome.Err
			}
		}
	}
}
