package project

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// TakesUploads tells whether a person can send the feed a file, which must then lie on this machine.
func (f *Feed) TakesUploads() bool { return len(f.Source.Files) > 0 && !f.Source.Remote() }

// Revised tells whether the feed's paths can show a revision.
func (f *Feed) Revised() bool { return slices.Contains(f.Source.placeholders, RevisionName) }

var plainPart = regexp.MustCompile(`^[^./\\\pC][^/\\\pC]*$`)

// isPlainPart tells whether a name makes exactly one segment of a path, and no hidden one.
func isPlainPart(name string) bool {
	return utf8.RuneCountInString(name) <= 200 && plainPart.MatchString(name)
}

// PlacesFor lists the paths, one for each pattern that can take it, under which a file of some name would say what a person has stated of it.
// What they leave out comes from the name. The name is kept if it fits, else takes the place of a star, or else gives way to the pattern's own.
func (f *Feed) PlacesFor(name, date, revision string, captures map[string]string) (places []string, err error) {
	if !isPlainPart(name) {
		return nil, InParameter("file", Usage("upload.name_invalid", "name", name))
	}
	values, err := f.statedValues(name, date, revision, captures)
	if err != nil {
		return nil, err
	}
	for _, pattern := range f.Source.Files {
		folder, base := path.Split(path.Clean(pattern))
		folder = values.Fill(strings.NewReplacer("**/", "", "*", "uploads").Replace(folder))
		names := []string{name}
		if extension := path.Ext(name); strings.EqualFold(extension, path.Ext(base)) && !strings.ContainsAny(strings.Replace(pathPlaceholder.ReplaceAllString(base, ""), "*", "", 1), "*?[{") {
			names = append(names, strings.Replace(values.Fill(strings.ReplaceAll(base, `\`, "")), "*", strings.TrimSuffix(name, extension), 1))
		}
		for _, name := range names {
			place := path.Join(strings.ReplaceAll(folder, `\`, ""), name)
			if read, err := f.Source.ValuesOf(place); err == nil && read == values && doublestar.MatchUnvalidated(Glob(pattern), place) && CheckFilePath(place) != nil {
				places = append(places, place)
			}
		}
	}
	return places, nil
}

// statedValues joins what a file's name says with what a person has stated, and refuses what is missing or differs.
func (f *Feed) statedValues(name, date, revision string, captures map[string]string) (values PathValues, err error) {
	named := f.Source.valuesInName(name)
	if date != "" && !f.Dated() {
		return values, InParameter("date", Usage("day.feed_undated", "feed", f.Name))
	} else if date != "" {
		if date, err = ParseDate(date); err != nil {
			return values, InParameter("date", err)
		}
		date = f.DateFor(date)
	}
	if revision != "" {
		if _, err := strconv.ParseUint(revision, 10, 16); err != nil || !f.Revised() {
			return values, InParameter("revision", Usage("upload.revision_invalid", "feed", f.Name))
		}
		revision = "_R" + revision
	}
	if values.Date, values.Revision = cmp.Or(date, named.Date), cmp.Or(revision, named.Revision); f.Dated() && values.Date == "" {
		return values, InParameter("date", Usage("upload.date_missing", "name", name))
	} else if named.Date != "" && named.Date != values.Date {
		return values, InParameter("date", Usage("upload.name_disagrees", "name", name, "named", named.Date, "given", date))
	}
	for _, capture := range slices.Sorted(maps.Keys(captures)) {
		if !slices.Contains(f.CaptureNames(), capture) {
			return values, InParameter("capture", Usage("upload.capture_unknown", "feed", f.Name, "capture", capture))
		}
	}
	var pairs []string
	for _, capture := range slices.Compact(slices.Sorted(slices.Values(f.CaptureNames()))) {
		inName := named.Captures.Values()[capture]
		value := cmp.Or(captures[capture], inName)
		if !isPlainPart(value) {
			return values, InParameter("capture", Usage("upload.capture_missing", "capture", capture))
		} else if inName != "" && inName != value {
			return values, InParameter("capture", Usage("upload.name_disagrees", "name", name, "named", inName, "given", value))
		}
		pairs = append(pairs, capture+"="+value)
	}
	values.Captures = Captures(strings.Join(pairs, "/"))
	return values, nil
}

// valuesInName are those that a file's name shows without its folders.
func (s *Source) valuesInName(name string) PathValues {
	for _, matcher := range s.matchers {
		if found := matcher.expression.FindStringSubmatch("/" + name); found != nil {
			values, _ := valuesFrom(matcher.names, found[1:]) // a name that cannot be read says nothing
			return values
		}
	}
	return PathValues{}
}
