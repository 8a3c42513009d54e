package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
)

func differenceTable(feed *project.Feed, differences []*control.Difference) *export.Table {
	table := &export.Table{Columns: export.Columns("change", "key", "values")}
	for _, d := range differences {
		change, values := describeDifference(feed, d)
		table.Add(export.Text(change), export.Text(d.Key), export.Text(values))
	}
	return table
}

func describeDifference(feed *project.Feed, d *control.Difference) (change, values string) {
	switch {
	case d.Before == nil:
		return "added", changedCells(feed, nil, d.After)
	case d.After == nil:
		return "removed", changedCells(feed, nil, d.Before)
	}
	return "changed", changedCells(feed, d.Before, d.After)
}

// changedCells words the cells of after that differ from before, in the feed's order.
func changedCells(feed *project.Feed, before, after map[string]string) string {
	var cells []string
	for _, field := range feed.Fields {
		if text, has := after[field.Name]; !has || text == before[field.Name] {
			continue
		} else if before == nil {
			cells = append(cells, field.Name+" "+text)
		} else {
			cells = append(cells, fmt.Sprintf("%s %s → %s", field.Name, cmp.Or(before[field.Name], "(empty)"), cmp.Or(text, "(empty)")))
		}
	}
	return strings.Join(cells, "; ")
}
