package status_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type shop struct {
	*apptest.Shop
	t *testing.T
}

// march is a time in March 2024, whose 4th and 11th are Mondays.
func march(day, hour int) time.Time { return time.Date(2024, time.March, day, hour, 0, 0, 0, time.UTC) }

// arrives loads a file of the orders with these ids, and dates its batch.
func (s *shop) arrives(at time.Time, first, count int) {
	s.t.Helper()
	var rows []string
	for id := first; id < first+count; id++ {
		rows = append(rows, fmt.Sprint(id, ",2024-03-01,1,A"))
	}
	s.Now = at
	s.Load(rows...)
}

func (s *shop) warns(now time.Time, kind status.ShortfallKind, piece string) {
	s.t.Helper()
	warnings, err := s.Status.Shortfalls(s.t.Context(), now)
	assert.NilError(s.t, err)
	if kind == "" && len(warnings) > 0 || kind != "" && (len(warnings) != 1 || warnings[0].Kind != kind || !strings.Contains(warnings[0].Message, piece)) {
		s.t.Errorf("at %s: %v, want %q with %q", now, warnings, kind, piece)
	}
}

func TestSilenceAndAFallInVolumeAreWarnings(t *testing.T) {
	s := &shop{apptest.NewShop(t, "key: id\nexpect: {by: '06:30', days: [mon, tue, wed, thu, Fri]}"), t}
	for day := 6; day <= 8; day++ {
		s.arrives(march(day, 5), 100*day, 10)
	}
	s.warns(march(8, 7), "", "")
	s.warns(march(10, 12), "", "")
	s.warns(march(11, 6), "", "")
	s.warns(march(11, 7), status.Silence, "expected by 2024-03-11 06:30, and the last came at 2024-03-08 05:00")
	s.arrives(march(11, 8), 600, 9)
	s.warns(march(11, 9), status.Silence, "the last came at 2024-03-08") // those were all duplicates
	s.arrives(march(11, 10), 1100, 4)
	s.warns(march(11, 11), status.VolumeFall, "4 row(s) have come since 2024-03-11 00:00, where 10 are usual")
	s.arrives(march(11, 12), 1200, 1)
	s.warns(march(11, 13), "", "")

	s.Folder.Write(testenv.Files{"feeds/orders.yaml": "columns: [{name: till, type: string}, {name: amount, type: int}]\nexpect: {every: 26h, days: [mon, tue, wed, thu, fri]}"})
	every, err := s.Folder.Load().Feed("orders")
	assert.NilError(s.t, err)
	s.Orders.Expect = every.Expect
	s.warns(march(11, 6), "", "") // the weekend does not count
	s.warns(march(11, 8), status.Silence, "expected every 26h")
	s.warns(march(11, 11), status.VolumeFall, "4 row(s)")
}

func TestAnUndatedFeedIsDueOnTheCalendarsWorkingDays(t *testing.T) {
	s := &shop{apptest.NewShop(t, "expect: {by: '06:30', days: working}"), t}
	s.Change(testenv.Files{
		"decant.yaml":                "calendar: holidays",
		"dictionaries/holidays.yaml": "columns: [{name: day, type: date}, {name: working, type: int}]\nkey: day\nrows: [[2024-03-08, 0], [2024-03-10, 1]]",
	})
	s.warns(march(7, 7), status.NoCalendar, "decant run holidays")
	s.arrives(march(7, 5), 1, 10)
	s.warns(march(9, 12), "", "")
	s.warns(march(10, 7), status.Silence, "expected by 2024-03-10 06:30")

	// No earlier Sunday is like this one, and the search for one ends.
	s.Change(testenv.Files{"feeds/orders.yaml": apptest.Orders + "expect: {every: 72h, days: working}"})
	s.warns(march(10, 7), "", "")
}
