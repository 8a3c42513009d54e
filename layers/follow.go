package layers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// dictionaryPatience is how long a followed feed goes without a look at its dictionaries' sources.
const dictionaryPatience = time.Minute

// Follow gives a function that is Run for one feed, but cheap enough to be called every few seconds.
func (l *Loader) Follow(feed *project.Feed) func(context.Context) ([]*control.Batch, error) {
	var looked time.Time
	return func(ctx context.Context) (batches []*control.Batch, err error) {
		if time.Since(looked) > dictionaryPatience {
			if batches, err = l.run(ctx, l.dictionariesOf(feed), nil); err != nil {
				return batches, err
			} else if at := slices.IndexFunc(batches, func(b *control.Batch) bool { return troubled(b) && b.Feed != feed.Name }); at >= 0 {
				return batches, fmt.Errorf("feed %q waits for dictionary %s", feed.Name, batches[at].Feed)
			}
			looked = time.Now()
		}
		more, err := l.RunAlone(ctx, feed)
		return append(batches, more...), err
	}
}
