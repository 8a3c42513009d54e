package layers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// readPromise reads the file's control file, if it has one and that is not read yet.
func (c *custody) readPromise(ctx context.Context, file *candidate) (err error) {
	if delivery := &file.entry.Details.Delivery; file.found.Control != nil && delivery.Promise == nil {
		delivery.Promise, err = file.origin.Promise(ctx, c.feed, *file.found.Control)
	}
	return err
}

// promisesDiffer tells whether a control file has come, gone or changed since a batch was held.
func (in *intake) promisesDiffer(ctx context.Context, held *control.Batch, files []*candidate) (bool, error) {
	for _, old := range held.Files {
		at := slices.IndexFunc(files, func(file *candidate) bool { return file.entry.SHA256 == old.SHA256 })
		if at < 0 {
			continue
		}
		if err := in.readPromise(ctx, files[at]); err != nil || !old.Details.Delivery.Promise.Equal(files[at].entry.Details.Delivery.Promise) {
			return err == nil, err
		}
	}
	return false, nil
}

// brokenPromises says where a file, as the reader counted it, differs from its control file.
func brokenPromises(file *control.File) (reasons []string) {
	promise := file.Details.Delivery.Promise
	if promise == nil {
		return nil
	}
	if promise.Fault != "" {
		return []string{fmt.Sprintf("the control file %s %s", promise.File, promise.Fault)}
	}
	for _, name := range slices.Sorted(maps.Keys(promise.Figures)) {
		what, found := "the sum of "+name, file.Details.Totals[name]
		if name == project.ControlRows {
			what, found = "the row count", decimal.NewFromInt(file.Counts.Read)
			if file.Details.Reshaped > 0 {
				found = decimal.NewFromInt(file.Details.Reshaped)
			}
		}
		if !found.Equal(promise.Figures[name]) {
			reasons = append(reasons, fmt.Sprintf("%s in %s is %s, and %s states %s", what, file.Name, found, promise.File, promise.Figures[name]))
		}
	}
	return reasons
}
