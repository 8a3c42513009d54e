package project

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/message"
)

// The placeholders that are no captures.
const (
	DateName     = "{date}"
	RevisionName = "{revision}"
	monthName    = "{yyyymm}"
)

var (
	pathPlaceholder = regexp.MustCompile(`\{[\pL_][\pL\pN_]*\}`)
	dateSpellings   = map[string]string{DateName: time.DateOnly, "{yyyymmdd}": "20060102", monthName: "200601"}
)

// copyMark is what browsers and file managers add to the name of a copy.
var copyMark = regexp.MustCompile(`(\(\d+\)| - (?i:copy)| ?副本| copy)$`)

func isPlaceholder(text string) bool { return text != "" && pathPlaceholder.FindString(text) == text }

// Captures are the values of a path's named parts, spelled as branch=hz/kind=loan in the order of their names.
type Captures string

// Values has each by its name.
func (c Captures) Values() map[string]string {
	values := map[string]string{}
	for pair := range strings.FieldsFuncSeq(string(c), func(r rune) bool { return r == '/' }) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

// Text spells them for people.
func (c Captures) Text() string { return strings.NewReplacer("=", " ", "/", ", ").Replace(string(c)) }

// PathValues are what a file's path says of it. The files of one date and one set of captures are a delivery.
type PathValues struct {
	// Date is the business date, as 2024-03-05. A month has its first day.
	Date     string   `json:"date,omitempty"`
	Captures Captures `json:"captures,omitempty"`
	Revision string   `json:"revision,omitempty"`
}

// Delivery leaves the revision out.
func (v PathValues) Delivery() PathValues { return PathValues{Date: v.Date, Captures: v.Captures} }

// Text names the delivery for people.
func (v PathValues) Text() string {
	return strings.Trim(v.Date+", "+v.Captures.Text(), ", ")
}

// Fill puts the values in place of their placeholders, and leaves any other as it is.
func (v PathValues) Fill(text string) string {
	date, err := time.Parse(time.DateOnly, v.Date)
	return pathPlaceholder.ReplaceAllStringFunc(text, func(name string) string {
		if spelling, isDate := dateSpellings[name]; isDate && err == nil {
			return date.Format(spelling)
		} else if name == RevisionName {
			return v.Revision
		}
		return cmp.Or(v.Captures.Values()[strings.Trim(name, "{}")], name)
	})
}

// CompareRevisions orders two by the numbers in which they end. The empty one is the lowest.
func CompareRevisions(a, b string) int {
	number := func(revision string) string {
		return strings.TrimLeft(revision[len(strings.TrimRight(revision, "0123456789")):], "0")
	}
	return cmp.Or(cmp.Compare(len(number(a)), len(number(b))), cmp.Compare(number(a), number(b)), cmp.Compare(a, b))
}

// ValuesOf reads a file's name in the register, or its path, by the source's patterns. Of a file that lies elsewhere,
// it reads the last segments that fit, and the date may then be empty. It fails unless it finds all captures.
func (s *Source) ValuesOf(name string) (PathValues, error) {
	if s.sampled != nil {
		return *s.sampled, nil
	}
	place, names := strings.TrimPrefix(name, s.Connection+":"), s.captureNames()
	if !path.IsAbs(place) {
		place = path.Join(s.folder, place)
	}
	for _, matcher := range s.matchers {
		found := matcher.expression.FindStringSubmatch(place)
		if found == nil {
			continue
		}
		values, err := valuesFrom(matcher.names, found[1:])
		if err != nil || len(values.Captures.Values()) == len(names) {
			return values, err
		}
	}
	if len(names) > 0 {
		return PathValues{}, message.Error("day.captures_missing", "names", strings.Join(names, " and "), "pattern", s.Files[0])
	}
	return PathValues{}, nil
}

func (s *Source) captureNames() (names []string) {
	for _, name := range s.placeholders {
		if isCapture(name) {
			names = append(names, strings.Trim(name, "{}"))
		}
	}
	return names
}

func valuesFrom(names, texts []string) (v PathValues, err error) {
	found := map[string]string{}
	for i, name := range names {
		text := texts[i]
		if !utf8.ValidString(text) {
			return v, message.Error("day.path_not_utf8")
		} else if isCapture(name) && copyMark.MatchString(text) {
			return v, message.Error("day.path_of_copy", "text", text)
		}
		if spelling, isDate := dateSpellings[name]; isDate && text != "" {
			date, err := time.Parse(spelling, text)
			if err != nil || !IsBusinessDate(date) {
				return v, message.Error("day.no_such_date", "text", text)
			}
			if text = date.Format(time.DateOnly); name != monthName {
				name = DateName
			}
		}
		if earlier := found[name]; earlier != "" && text != "" && earlier != text {
			return v, message.Error("day.path_disagrees", "first", earlier, "second", text)
		} else if text != "" {
			found[name] = text
		}
	}
	v.Date, v.Revision = cmp.Or(found[DateName], found[monthName]), found[RevisionName]
	if month := found[monthName]; month != "" && month[:7] != v.Date[:7] {
		return v, message.Error("day.path_disagrees", "first", month[:7], "second", v.Date)
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if isCapture(name) {
			pairs = append(pairs, strings.Trim(name, "{}")+"="+found[name])
		}
	}
	v.Captures = Captures(strings.Join(pairs, "/"))
	return v, nil
}

func isCapture(name string) bool { return dateSpellings[name] == "" && name != RevisionName }

// IsBusinessDate tells whether DW can store a day and both of its neighbours.
func IsBusinessDate(day time.Time) bool { return day.Year() > 1900 && day.Year() < 2299 }

// ParseDate reads a business date that a person has typed, as 2024-03-05 or 20240305, and gives the first spelling.
func ParseDate(text string) (string, error) {
	for _, spelling := range []string{time.DateOnly, "20060102"} {
		if day, err := time.Parse(spelling, text); err == nil && IsBusinessDate(day) {
			return day.Format(time.DateOnly), nil
		}
	}
	return "", Usage("day.date_invalid", "text", text)
}
