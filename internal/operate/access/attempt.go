package access

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/internal/store/control"
)

// A name may fail so often in a row, and an address so often; then each gets one try a minute.
const (
	failuresByName    = 5
	failuresByAddress = 20
)

// unknownName stands in the trail for a name that nobody has, since people do type their password there.
const unknownName = "(unknown)"

// attempt is one try to log in, with the buckets that its failure counts against.
type attempt struct {
	address string
	buckets []*rate.Limiter
}

func (a *Authenticator) attempt(address string, names ...string) attempt {
	try := attempt{address, []*rate.Limiter{a.throttle.Bucket(address, rate.Every(time.Minute), failuresByAddress)}}
	for _, name := range names {
		try.buckets = append(try.buckets, a.throttle.Bucket("name "+hashOf(control.Folded(name)), rate.Every(time.Minute), failuresByName))
	}
	return try
}

func (try attempt) allowed() bool {
	return !slices.ContainsFunc(try.buckets, func(bucket *rate.Limiter) bool { return bucket.Tokens() < 1 })
}

// unanswered audits a login that the directory or the provider could not confirm. That is no wrong guess, so it has a bucket of its own,
// which only keeps the trail from being flooded.
func (a *Authenticator) unanswered(ctx context.Context, store *control.Store, name, source, address string, cause error) error {
	try := attempt{address, []*rate.Limiter{a.throttle.Bucket("unanswered "+address, rate.Every(time.Minute), failuresByAddress)}}
	if !try.allowed() {
		return ErrThrottled
	}
	return try.fail(ctx, store, name, source, Unanswered{cause})
}

// fail counts and audits a failure, and gives its reason back. The source is empty for a local user.
func (try attempt) fail(ctx context.Context, store *control.Store, name, source string, reason error) error {
	for _, bucket := range try.buckets {
		bucket.Allow()
	}
	entry := control.AuditEntry{Actor: name, Address: try.address, Action: "login failed", Subject: source}
	if !errors.Is(reason, ErrWrongPassword) {
		entry.Detail = reason.Error()
	}
	return errors.Join(reason, store.Audit(ctx, entry))
}
