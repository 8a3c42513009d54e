package rebuild

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Times says what stays of a stored time when the zone changes.
type Times string

// The choices. Without one, it goes by how the source wrote the times.
const (
	// WallClock is for times that were read in the wrong zone: 09:00 stays 09:00.
	WallClock Times = "wall-clock"
	// Instant is for times that were right, and are only to be shown in another zone.
	Instant Times = "instant"
)

// instantsOf finds the declared times that no zone went into, by the files that loads have read.
func instantsOf(feed *project.Feed, files []*control.File, choice Times) (map[string]bool, error) {
	instants := map[string]bool{}
	for _, column := range feed.Columns {
		some, all := false, true
		for _, file := range files {
			if file.Lineage == nil && file.Counts.Loaded > 0 {
				whole, found := file.Details.Offsets[column.Name]
				some, all = some || found, all && whole
			}
		}
		switch {
		case feed.Gathered(), coltype.Tick(column.Format) != 0, strings.Contains(column.Format, "%z"), strings.Contains(column.Format, "%:z"), some && all:
			instants[column.Name] = true
		case some && choice == "":
			return nil, message.Error("rebuild.times_mixed", "column", column.Name)
		default:
			instants[column.Name] = choice == Instant
		}
	}
	return instants, nil
}

// knowsRowsByZonedText tells whether only their text keeps a table's rows from loading twice, while the database spells that in the project's zone.
func knowsRowsByZonedText(feed *project.Feed, files []*control.File) bool {
	return feed.Source.FromDatabase() && feed.Load == project.Append && len(feed.Key) == 0 &&
		slices.ContainsFunc(files, func(file *control.File) bool { return len(file.Details.Offsets) > 0 })
}
