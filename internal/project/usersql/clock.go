package usersql

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// clockOrToken takes a call that reads the clock as one token.
var clockOrToken = regexp.MustCompile(`(?i:(now|now64|today|yesterday|curdate|current_date|current_timestamp)\s*\(\s*(\d?)\s*\)|(current_date|current_timestamp)\b)|` + Token.String())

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

var dayParameter = regexp.MustCompile(`^\{\s*(from|to)\s*:\s*(Date|Date32|String)\s*\}`)

// WithDays puts two days in place of the parameters {from:Date} and {to:Date}, wherever those are not text.
func WithDays(sql, from, to string) string {
	var filled strings.Builder
	done := 0
	for _, place := range Token.FindAllStringIndex(sql, -1) {
		if found := dayParameter.FindStringSubmatch(sql[place[0]:]); found != nil {
			filled.WriteString(sql[done:place[0]] + "to" + found[2] + "('" + map[string]string{"from": from, "to": to}[found[1]] + "')")
			done = place[0] + len(found[0])
		}
	}
	return filled.String() + sql[done:]
}
