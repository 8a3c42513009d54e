package kpi

import (
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// axis is a column of dates or of times.
type axis struct {
	column string
	daily  bool
}

func axisOf(clock *project.Field) axis {
	return axis{warehouse.Name(clock.Name), !clock.Type.HasClock()}
}

// tick is the first value of the axis that is not before t, as a number.
func (a axis) tick(t time.Time) int64 {
	if !a.daily {
		return t.UnixMicro()
	} else if isMidnight(t) {
		return dayNumber(t)
	}
	return dayNumber(t) + 1
}

func (a axis) literal(t time.Time) string {
	if a.daily {
		return dateLiteral(dateOfNumber(a.tick(t)))
	}
	return fmt.Sprintf("fromUnixTimestamp64Micro(toInt64(%d))", a.tick(t))
}

func dateLiteral(t time.Time) string { return fmt.Sprintf("toDate32('%s')", t.Format(time.DateOnly)) }

// in is SQL that tells whether the column lies in one of some spans.
func (a axis) in(spans []span) string {
	var alternatives []string
	for _, s := range spans {
		alternatives = append(alternatives, fmt.Sprintf("%[1]s >= %[2]s AND %[1]s < %[3]s", a.column, a.literal(s.from), a.literal(s.to)))
	}
	return anyOf(alternatives)
}

// cut is SQL for the start of a row's piece, and piece is SQL that numbers the piece from a column _cut.
func (a axis) cut(t *timeline) (cut, piece string) {
	var ticks []int64
	var pieces []int
	for i, at := range t.cuts {
		if i+1 == len(t.cuts) || a.tick(at) != a.tick(t.cuts[i+1]) {
			ticks, pieces = append(ticks, a.tick(at)), append(pieces, i)
		}
	}
	number := "toUnixTimestamp64Micro"
	if a.daily {
		number = "toInt32"
	}
	return fmt.Sprintf("roundDown(toInt64(%s(%s)), %s)", number, a.column, numbers(ticks, "Int64")),
		fmt.Sprintf("transform(_cut, %s, %s, toUInt32(0))", numbers(ticks, "Int64"), numbers(pieces, "UInt32"))
}
