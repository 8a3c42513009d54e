package service

import (
	"context"

	"github.com/decant-etl/decant/internal/project"
)

// Labels gives a dictionary's words for some codes. It asks for no right, so the codes must be from rows that the user was given.
func (r *Request) Labels(ctx context.Context, dictionary *project.Feed, codes map[string]bool) (labels map[string]string, err error) {
	if dictionary == nil || dictionary.LabelColumn == "" || len(codes) == 0 {
		return nil, nil
	}
	err = r.query(ctx, false, func(ctx context.Context) (err error) {
		labels, err = r.app.Loader.Rows.Feeds.Labels(ctx, dictionary, codes)
		return err
	})
	return labels, err
}
