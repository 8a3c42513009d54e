package intake

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// readControlTotals reads the file's control file, if it has one and that is not read yet.
func (file *candidate) readControlTotals(ctx context.Context, feed *project.Feed) (err error) {
	if delivery := &file.entry.Details.Delivery; file.found.Control != nil && delivery.ControlTotals == nil {
		delivery.ControlTotals, err = file.origin.ControlTotals(ctx, feed, *file.found.Control)
	}
	if totals := file.entry.Details.Delivery.ControlTotals; totals != nil {
		rows, stated := totals.Figures[project.ControlRows]
		file.input.MayBeEmpty = stated && rows.IsZero()
	}
	return err
}

// controlTotalsDiffer tells whether a control file has come, gone or changed since a batch was held.
func (in *intake) controlTotalsDiffer(ctx context.Context, held *control.Batch, files []*candidate) (bool, error) {
	for _, old := range held.Files {
		at := slices.IndexFunc(files, func(file *candidate) bool { return file.entry.SHA256 == old.SHA256 })
		if at < 0 {
			continue
		}
		if err := files[at].readControlTotals(ctx, in.feed); err != nil || !old.Details.Delivery.ControlTotals.Equal(files[at].entry.Details.Delivery.ControlTotals) {
			return err == nil, err
		}
	}
	return false, nil
}
