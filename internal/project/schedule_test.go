package project

import (
	"slices"
	"testing"
	"time"
)

func TestAClockChangeNeitherSkipsNorDoublesASlot(t *testing.T) {
	for _, c := range []struct {
		zone, line, from string
		want             []string
	}{
		{"America/New_York", "30 2 * * *", "2026-03-07T00:00:00-05:00", []string{"03-07 02:30 -05", "03-08 03:00 -04", "03-09 02:30 -04"}},
		{"America/New_York", "30 1 * * *", "2026-10-31T00:00:00-04:00", []string{"10-31 01:30 -04", "11-01 01:30 -04", "11-02 01:30 -05"}},
		{"America/New_York", "30 1 * * *", "2026-11-01T01:10:00-05:00", []string{"11-02 01:30 -05"}},
		{"America/New_York", "0 * * * *", "2026-03-08T00:30:00-05:00", []string{"03-08 01:00 -05", "03-08 03:00 -04", "03-08 04:00 -04"}},
		{"America/Santiago", "@daily", "2026-09-05T12:00:00-04:00", []string{"09-06 01:00 -03", "09-07 00:00 -03"}},
		{"Asia/Shanghai", "0 6 * * MON", "2026-01-01T00:00:00+08:00", []string{"01-05 06:00 +08", "01-12 06:00 +08"}},
	} {
		zone, _ := time.LoadLocation(c.zone)
		schedule, err := newSchedule(c.line, 0, zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, c.from)
		var got []string
		for range c.want {
			at = schedule.Next(at)
			got = append(got, at.In(zone).Format("01-02 15:04 -07"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s in %s from %s: %q, want %q", c.line, c.zone, c.from, got, c.want)
		}
	}
}
