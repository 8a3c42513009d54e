package poll

import (
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

func feedOf(load project.Mode, format string) *project.Feed {
	feed := &project.Feed{Load: load, Columns: []*project.Column{{From: []string{"at"}, Format: format}}}
	feed.Source.Increment.Cursor = "at"
	return feed
}

func TestANumberThatCountsFrom1970CanLieInTheFuture(t *testing.T) {
	now := time.Unix(1_709_632_800, 0)
	for _, c := range []struct {
		format, value string
		want          bool
	}{
		{"epoch", "1709632801", true}, {"epoch", "1709632800", false}, {"epoch_ms", "1709632800001", true}, {"epoch_ms", "1709632799999", false}, {"", "9709632801", false},
	} {
		if got := ParseCursor(c.value, time.UTC).after(now, feedOf(project.Merge, c.format)); got != c.want {
			t.Errorf("%s in the format %q is in the future: %v, want %v", c.value, c.format, got, c.want)
		}
	}
}

func TestAMergeFeedOverlapsByDefault(t *testing.T) {
	for _, c := range []struct {
		load                project.Mode
		format, value, want string
	}{
		{project.Merge, "", "2024-03-05T10:00:00Z", "2024-03-05T09:50:00Z"}, {project.Merge, "epoch_ms", "1709632800000", "1709632200000"},
		{project.Merge, "", "5000", "4000"}, {project.Merge, "", "7", "0"}, {project.Merge, "", "-7", "-1007"}, {project.Append, "", "5000", "5000"},
	} {
		low, err := ParseCursor(c.value, time.UTC).Less(feedOf(c.load, c.format))
		if got := low.Text(time.UTC); got != c.want || err != nil {
			t.Errorf("after %s, a feed under %s reads from %s (%v), want %s", c.value, c.load, got, err, c.want)
		}
	}
}
