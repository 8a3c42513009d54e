package layers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestDaysAreSpelledAsAFewRanges(t *testing.T) {
	assert.Equal(t, ranges(strings.Fields("2024-02-28 2024-02-29 2024-03-01 2024-03-03"), time.DateOnly, 0, 1), "2024-02-28 to 2024-03-01, 2024-03-03")
	assert.Equal(t, ranges(strings.Fields("2023-10 2023-12 2024-01"), "2006-01", 1, 0), "2023-10, 2023-12 to 2024-01")
	var odd []string
	for day := 1; day <= 31; day += 2 {
		odd = append(odd, fmt.Sprintf("2024-03-%02d", day))
	}
	assert.Equal(t, ranges(odd, time.DateOnly, 0, 1), strings.Join(odd[:mostRanges], ", ")+" and 4 more up to 2024-03-31")
}
