package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

// Try loads a file into a feed of another project, on that project's own empty stores, and gives the Loader that can read the result.
// The feed's lookups find what l has published, and no source but the file is read.
func (l *Loader) Try(ctx context.Context, p *project.Project, empty *stores.Stores, feed *project.Feed, file string) (*Loader, *control.Batch, error) {
	trial, err := New(ctx, p, empty, Options{Actor: l.options.Actor})
	if err != nil {
		return nil, nil, err
	}
	trial.secret, trial.maskKey, trial.borrowed = l.secret, maskKey{MaskKey: l.maskKey.MaskKey}, map[*project.Feed]string{}
	for _, needed := range feed.Needs() {
		ours, err := l.project.Feed(needed.Name)
		if err != nil {
			return nil, nil, err
		}
		contents, err := l.Published(ctx, ours)
		if err != nil {
			return nil, nil, err
		}
		trial.borrowed[needed] = contents.Rows()
	}
	batches, err := trial.run(ctx, []*project.Feed{feed}, map[*project.Feed][]string{feed: {file}})
	if err != nil {
		return nil, nil, err
	} else if len(batches) == 0 {
		return nil, nil, project.UsageError(fmt.Sprintf("the file has nothing that %s could load", feed.Name))
	}
	return trial, batches[0], nil
}
