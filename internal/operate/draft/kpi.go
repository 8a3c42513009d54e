package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

// mostDimensions keeps a first KPI's rollup small.
const mostDimensions = 3

// KPI gives the text of a first KPI, which counts a feed's rows and sums its amounts by some of its texts.
func KPI(feed *project.Feed) string {
	var dimensions []string
	measures := "  - {name: row_count, count: \"*\"}\n"
	// What is looked up or derived comes last, and has the fewest values.
	for _, field := range slices.Backward(feed.Fields) {
		switch name := project.Scalar(field.Name); {
		case field.Masked() || slices.Equal(feed.Key, []string{field.Name}):
		case field.Type == coltype.String && len(dimensions) < mostDimensions:
			dimensions = append(dimensions, name)
		case field.Type == coltype.Decimal:
			measures += fmt.Sprintf("  - {name: %s, sum: %s}\n", project.Scalar(field.Name+"_sum"), name)
		}
	}
	return fmt.Sprintf("feed: %s\ndimensions: [%s]\nmeasures:\n%s", project.Scalar(feed.Name), strings.Join(dimensions, ", "), measures)
}
