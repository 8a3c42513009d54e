package rejects

import "time"

// daysToFix is the time from a row's load to its due date.
const daysToFix = 7

// DueDate is the day by which a row that was first read on some day is to be corrected.
func DueDate(loaded time.Time) time.Time { return loaded.AddDate(0, 0, daysToFix) }

// Overdue tells whether the due date has ended. Each time stands for the day that it shows.
func Overdue(loaded, now time.Time) bool {
	return DueDate(loaded).Format(time.DateOnly) < now.Format(time.DateOnly)
}
