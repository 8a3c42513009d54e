package coltype

import (
	"time"
)

// The ways with a local time that a clock change skips or repeats.
const (
	ClockEarlier = "earlier"
	ClockLater   = "later"
)

// Clocks is a set of the ways in which times were written.
type Clocks uint8

// A time depends on the project's zone, unless it has its own offset.
const (
	WallClock Clocks = 1 << iota
	WithOffset
)

// zoneCache remembers a span of wall-clock time in which the offset is beyond doubt.
type zoneCache struct {
	from, to int64
	offset   int
}

func (p *Parser) offsetAt(instant int64) int {
	_, offset := time.Unix(instant, 0).In(p.Zone).Zone()
	return offset
}

// offsetAtChange picks one of the two offsets around a clock change. The larger gives the earlier instant.
func (p *Parser) offsetAtChange(wall int64) int {
	before, after := p.offsetAt(wall-secondsPerDay), p.offsetAt(wall+secondsPerDay)
	if p.ClockChange == ClockEarlier {
		return max(before, after)
	}
	return min(before, after)
}

func (p *Parser) offsetOfWallClock(wall int64) (int, *Problem) {
	z := &p.offsets
	if wall >= z.from && wall < z.to {
		return z.offset, nil
	}
	before, after := p.offsetAt(wall-secondsPerDay), p.offsetAt(wall+secondsPerDay)
	fitsBefore, fitsAfter := p.offsetAt(wall-int64(before)) == before, p.offsetAt(wall-int64(after)) == after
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
	start, end := time.Unix(wall-int64(z.offset), 0).In(p.Zone).ZoneBounds()
	z.from, z.to = start.Unix()+2*secondsPerDay, end.Unix()-2*secondsPerDay
	if end.IsZero() {
		z.to = endSecond
	}
	return z.offset, nil
}
