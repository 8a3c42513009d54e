package ingest

import (
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// zoneCache remembers a span of wall-clock time in which the offset is beyond doubt.
type zoneCache struct {
	zone     *time.Location
	from, to int64
	offset   int
}

func (z *zoneCache) offsetAt(instant int64) int {
	_, offset := time.Unix(instant, 0).In(z.zone).Zone()
	return offset
}

// offsetAtChange picks one of the two offsets around a clock change. The larger gives the earlier instant.
func (z *zoneCache) offsetAtChange(wall int64, pick string) int {
	before, after := z.offsetAt(wall-secondsPerDay), z.offsetAt(wall+secondsPerDay)
	if pick == project.ClockEarlier {
		return max(before, after)
	}
	return min(before, after)
}

func (z *zoneCache) offsetOfWallClock(wall int64) (int, *problem) {
	if wall >= z.from && wall < z.to {
		return z.offset, nil
	}
	before, after := z.offsetAt(wall-secondsPerDay), z.offsetAt(wall+secondsPerDay)
	fitsBefore, fitsAfter := z.offsetAt(wall-int64(before)) == before, z.offsetAt(wall-int64(after)) == after
	switch {
	case !fitsBefore && !fitsAfter:
		return 0, clockSkipped
	case fitsBefore && fitsAfter && before != after:
		return 0, clockRepeated
	case fitsBefore:
		z.offset = before
	default:
		z.offset = after
	}
	start, end := time.Unix(wall-int64(z.offset), 0).In(z.zone).ZoneBounds()
	z.from, z.to = start.Unix()+2*secondsPerDay, end.Unix()-2*secondsPerDay
	if end.IsZero() {
		z.to = endSecond
	}
	return z.offset, nil
}
