package pipeline

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// placeDelivery gives the deliveries of a dated feed as they are now, and has a load withdraw the files that it corrects.
// A release comes here again, since others may have been published while its batch was held.
func placeDelivery(ctx context.Context, c *feedtx.Locked, batch *control.Batch, request *Request) (*dated.Deliveries, error) {
	if !c.Feed.ByDate() || request.Compared {
		return nil, nil
	}
	files, err := c.Control.DatedFiles(ctx, c.Feed, 0)
	if err != nil {
		return nil, err
	}
	deliveries := dated.Of(c.Feed, files)
	if unowned, _ := deliveries.Places(func(captures project.Captures) bool { return !c.Feed.HasCaptures(captures) }); unowned != nil && c.Feed.Load == project.SCD2 {
		return nil, project.Fault(c.Feed.At("source.files"), "day.history_captures_changed")
	}
	for i, file := range batch.Files {
		values := file.Details.Delivery.PathValues
		if batch.Kind != control.KindLoad {
			break
		} else if later := deliveries.Outranks(values); later != nil {
			return nil, message.Error("day.outranked", "file", file.Name, "other", later.Name, "batch", later.Batch)
		}
		for _, old := range deliveries.ReplacedBy(values) {
			if !slices.ContainsFunc(request.Withdrawn, func(w control.Dependency) bool { return w.On == old.Place }) {
				request.Withdrawn = append(request.Withdrawn, control.Dependency{File: uint32(i), On: old.Place})
			}
		}
	}
	return deliveries, nil
}

// accountForRanking tells deleted rows from those that were only ended to be stored anew, and notes what people should know.
// So far, each file's Deleted counts all tombstones that are no update's, and Copies all rows that are stored beside the loaded ones.
func (a *attempt) accountForRanking() {
	found := a.judge.Findings
	for i, file := range a.batch.Files {
		file.Details.Crossed = a.sql.Ranks() && (found == nil || found.Crossed)
		if found != nil {
			deleted := found.Deleted[uint32(i)]
			file.Details.Copies, file.Counts.Deleted = file.Details.Copies-file.Counts.Deleted+deleted, deleted
		}
	}
	note := func(rows int64, text string) {
		if details := &a.batch.Files[0].Details; rows > 0 && !slices.Contains(details.Notices, text) {
			details.Notices = append(details.Notices, text)
		}
	}
	for i := 0; i < len(a.request.Withdrawn) && a.deliveries != nil; i++ {
		old := a.deliveries.File(a.request.Withdrawn[i].On)
		note(1, message.Text("day.takes_place", "file", old.Name, "batch", old.Batch))
	}
	if found != nil {
		note(found.Foreign, message.Text("day.ends_foreign", "count", found.Foreign))
		note(found.Revived, message.Text("day.rows_revived", "count", found.Revived))
		note(found.Shared, message.Text("day.keys_shared", "count", found.Shared))
	}
}
