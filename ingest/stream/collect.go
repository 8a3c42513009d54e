package stream

import (
	"context"
	"errors"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// How long Collect waits for more from a broker, and the longest that it goes on.
const collectQuiet, collectLongest = time.Second, time.Minute

// Collect seals what is waiting for a feed, in its spool and at its broker, unless another process is receiving it.
func Collect(ctx context.Context, p *project.Project, feed *project.Feed, notify func(string)) error {
	subscription, err := Subscribe(p, feed)
	if err != nil {
		return err
	}
	spool, err := Open(p, feed, notify)
	if errors.Is(err, ErrTaken) {
		return nil
	} else if err != nil {
		return err
	}
	if subscription != nil {
		limited, cancel := context.WithTimeout(ctx, collectLongest)
		defer cancel()
		err = subscription.Receive(limited, spool, collectQuiet)
		if limited.Err() != nil {
			err = ctx.Err()
		}
	}
	return errors.Join(err, spool.Close())
}

// Spooled tells whether a feed's messages wait on this machine's disk.
func Spooled(p *project.Project, feed *project.Feed) (bool, error) {
	subscription, err := Subscribe(p, feed)
	return subscription != nil || feed.Source.Listen != "" || feed.Source.Push, err
}
