package replay

import (
	"context"
	"regexp"
	"strconv"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/transform"
)

// Permit may stop a correction. It calls describe if it needs to know what that would change.
type Permit func(describe func(*control.Effect) error) error

// identifying is a text as long as a phone, card or ID number, or an address. Dates and amounts are shorter, or have other marks.
var identifying = regexp.MustCompile(`(?:\d[ -]?){10}\d(?:[^:]|$)|@`)

// describe lists the rejects that a file corrects, each with its cells as they show now and those that it changes.
// rows is a query for the file's replayed rows.
func (rp Replayer) describe(ctx context.Context, file *correctionFile, rows string, e *control.Effect) error {
	feed, untouched := rp.Locked.Feed, 0
	e.Hidden = map[string]map[string]string{}
	for row, err := range rp.stream(ctx, rows) {
		if err != nil {
			return err
		}
		corrected, err := row.correct(feed, file)
		if err != nil {
			return err
		} else if len(corrected) == 0 {
			untouched++
			continue
		}
		change, hidden := control.Difference{Key: *row.part(transform.TagID), Before: map[string]string{}, After: map[string]string{}}, map[string]string{}
		for i, column := range file.columns {
			change.Before[column.Name] = row.shown[i]
		}
		for _, number := range corrected {
			i, _ := strconv.Atoi(number)
			column, text := file.columns[i-1], row.cells[i-1]
			slipped := feedtable.MayBeMasked(feed, text) && (!column.reads(text) || identifying.MatchString(text))
			if change.After[column.Name] = text; text != "" && (column.Masked() || slipped) {
				change.After[column.Name], hidden[column.Name] = feedtable.Redacted, text
			}
		}
		if e.Add(change) && len(hidden) > 0 {
			e.Hidden[change.Key] = hidden
		}
	}
	e.Summary = message.Text("approval.correct", "feed", feed.Name, "rejects", e.Total, "untouched", untouched)
	return nil
}
