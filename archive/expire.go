package archive

import (
	"context"
	"errors"
	"time"

	"github.com/decant-etl/decant/archive/retention"
)

// Expired is what left one feed's layers, or what would.
type Expired struct {
	Feed string
	retention.Expiry
}

// Expire ends what ODS and STG keep no longer, and the rows of DW that only an undo could have brought back.
// It also clears up after a killed backup or proof.
// It needs no storage, and reports on every feed. One that fails does not stop the others.
func (a *Archiver) Expire(ctx context.Context, now time.Time, dryRun bool) (all []Expired, err error) {
	if !dryRun {
		err = a.sweep(ctx)
	}
	for _, feed := range a.project.Feeds {
		gone, failure := retention.Expire(ctx, a.feeds, feed, now, dryRun)
		all, err = append(all, Expired{feed.Name, gone}), errors.Join(err, failure)
	}
	return all, err
}
