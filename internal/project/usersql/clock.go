package project

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// clockOrToken takes a call that reads the clock as one token.
var clockOrToken = regexp.MustCompile(`(?i:(now|now64|today|yesterday|curdate|current_date|current_timestamp)\s*\(\s*(\d?)\s*\)|(current_date|current_timestamp)\b)|` + sqlToken.String())

// ClockIn has the calls of now(), today() and their like in some SQL read a zone's clock, whatever the session's zone.
func ClockIn(zone *time.Location, sql string) string {
	name := "'" + zone.String() + "'"
	return clockOrToken.ReplaceAllStringFunc(sql, func(token string) string {
		call := clockOrToken.FindStringSubmatch(token)
		switch strings.ToLower(call[1] + call[3]) {
		case "now", "current_timestamp":
			return "now(" + name + ")"
		case "now64":
			return "now64(" + cmp.Or(call[2], "3") + ", " + name + ")"
		case "today", "curdate", "current_date":
			return "toDate(now(" + name + "))"
		case "yesterday":
			return "(toDate(now(" + name + ")) - 1)"
		}
		return token
	})
}

// DayIn has the calls of today(), yesterday() and their like in some SQL go by another day than the clock's.
func DayIn(today time.Time, sql string) string {
	return clockOrToken.ReplaceAllStringFunc(sql, func(token string) string {
		call := clockOrToken.FindStringSubmatch(token)
		switch strings.ToLower(call[1] + call[3]) {
		case "today", "curdate", "current_date":
			return today.Format("toDate('2006-01-02')")
		case "yesterday":
			return today.AddDate(0, 0, -1).Format("toDate('2006-01-02')")
		}
		return token
	})
}
