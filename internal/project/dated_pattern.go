package project

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	digitRun = regexp.MustCompile(`\d{4}-\d\d-\d\d\d*|\d+`)
	// numberLabel comes before a number that is no date, and codeLabel before one that is no month.
	numberLabel = regexp.MustCompile(`(?i)((^|\PL)(no|nr|id|num|number|code|ref|seq)|[号码#])[ ._-]?$`)
	codeLabel   = regexp.MustCompile(`(?i)((^|\PL)(acct|account|card|branch|org|store|shop|customer|invoice|zip)[ ._-]?|(^|\PL)[a-z]{1,2})$`)
	// revisionTag is at the end of a segment, or before its extensions.
	revisionTag = regexp.MustCompile(`(?i)[._-]r(?:ev)?\d{1,3}((?:\.\pL[\pL\d]*)*(?:/|$))`)
	globSign    = regexp.MustCompile(`[*?\[\]{}\\]`)
)

// DatedPattern is the entry for `files` that reads a path's date, and the revision if it ends a segment as _R1 does.
// Nothing is found unless the path has exactly one date or month, however often it spells it.
func DatedPattern(path string) (pattern string, found bool) {
	path = globSign.ReplaceAllString(path, `\$0`)
	var dates []string
	end := 0
	for _, at := range digitRun.FindAllStringIndex(path, -1) {
		if name, date := dateIn(path[:at[0]], path[at[0]:at[1]]); name != "" {
			pattern, end, dates = pattern+path[end:at[0]]+name, at[1], append(dates, date)
		}
	}
	if dates == nil {
		return "", false
	}
	date := slices.Max(dates) // a day sorts after its month
	if slices.ContainsFunc(dates, func(other string) bool { return !strings.HasPrefix(date, other) }) {
		return "", false
	}
	pattern = anyFolderOf(date, pattern+path[end:])
	first := strings.Index(pattern, "{")
	return pattern[:first] + revisionTag.ReplaceAllString(pattern[first:], RevisionName+"$1"), true
}

// dateIn gives the placeholder and the value, as 2024-03-05 or 2024-03, of digits that are likely a date after some text.
func dateIn(before, digits string) (name, date string) {
	for name, spelling := range dateSpellings {
		day, err := time.Parse(spelling, digits)
		switch {
		case err != nil || day.Year() < 1990 || day.Year() > 2069 || name != DateName && numberLabel.MatchString(before):
		case name != monthName:
			return name, day.Format(time.DateOnly)
		case day.Year() >= 2000 && !codeLabel.MatchString(before):
			return name, day.Format("2006-01")
		}
	}
	return "", ""
}

// anyFolderOf puts a wildcard for the folders that spell only a part of the date, as in 2024/03, which would else end the feed with that month.
func anyFolderOf(date, pattern string) string {
	segments, parts := strings.Split(pattern, "/"), strings.Split(date, "-")
	next := 0
	for i, segment := range segments[:len(segments)-1] {
		switch {
		case segment == date[:len("2006-01")]:
			segments[i], next = "*", 2
		case next < len(parts) && segment == parts[next]:
			segments[i], next = "*", next+1
		default:
			next = 0
		}
	}
	return strings.Join(segments, "/")
}
