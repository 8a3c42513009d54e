package project

import (
	"strings"
	"time"

	"github.com/go-co-op/gocron/v2"

	"github.com/decant-etl/decant/internal/base/message"
)

// Schedule gives a job's slots: the moments at which it is due.
type Schedule struct {
	text  string
	cron  gocron.Cron
	every time.Duration
	zone  *time.Location
}

// newSchedule gives nil if there is neither a cron line nor an interval.
func newSchedule(line string, every time.Duration, zone *time.Location) (*Schedule, error) {
	switch {
	case line != "" && every != 0:
		return nil, message.Error("job.schedule_and_every")
	case every >= time.Second:
		return &Schedule{text: "every " + strings.Replace(strings.Replace(every.String(), "m0s", "m", 1), "h0m", "h", 1), every: every, zone: zone}, nil
	case every != 0:
		return nil, message.Error("job.interval_too_short")
	case line == "":
		return nil, nil
	}
	// The line is matched against the clock's face, held as UTC, where no hour is missing or repeated.
	s := &Schedule{text: line, cron: gocron.NewDefaultCron(false), zone: zone}
	if strings.Contains(line, "TZ=") || strings.Contains(line, "@every") || s.cron.IsValid(line, time.UTC, time.Now()) != nil {
		return nil, message.Error("job.schedule_invalid")
	}
	return s, nil
}

func (s *Schedule) String() string { return s.text }

// Identity changes when the slots do.
func (s *Schedule) Identity() string { return s.text + " " + s.zone.String() }

// Next is the first slot after a moment. A time of day that a clock change skips is due when the
// clock has jumped, and one that it repeats is due the first time.
func (s *Schedule) Next(after time.Time) time.Time {
	if s.cron == nil {
		return after.Truncate(s.every).Add(s.every)
	}
	for face := faceOf(after.In(s.zone)); ; {
		if face = s.cron.Next(face); face.IsZero() {
			return after.AddDate(100, 0, 0) // as for 29 February, in a century that has none for 8 years
		} else if slot := FirstShowing(face, s.zone); slot.After(after) {
			return slot
		}
	}
}

// Latest is the last slot up to now, given one that is not after now.
func (s *Schedule) Latest(slot, now time.Time) time.Time {
	if s.cron == nil {
		return now.Truncate(s.every)
	}
	for next := s.Next(slot); !next.After(now); next = s.Next(slot) {
		slot = next
	}
	return slot
}

func faceOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// FirstShowing is the first moment at which a zone's clocks show a date and time, given as UTC, or a later one.
func FirstShowing(face time.Time, zone *time.Location) time.Time {
	for from := face.Add(-24 * time.Hour).In(zone); ; {
		_, end := from.ZoneBounds()
		if at := from.Add(max(0, face.Sub(faceOf(from)))); end.IsZero() || at.Before(end) {
			return at
		}
		from = end
	}
}
