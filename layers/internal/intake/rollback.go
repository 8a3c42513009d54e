package intake

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// lastWholeLoad is the last published load with its files, and has none if there is no such load.
func lastWholeLoad(ctx context.Context, c *feedtx.Locked) (*control.Batch, error) {
	id, err := c.Control.LastSourceLoad(ctx, c.Feed)
	if err != nil || id == 0 {
		return &control.Batch{}, err
	}
	return c.Control.Batch(ctx, id)
}

// guardsOrder tells whether the files of a whole source can take one another's place unasked.
func (in *intake) guardsOrder() bool {
	return in.inbox != nil && !in.asked && !in.feed.Dated() && in.feed.Resent != project.ResentAppend &&
		(len(in.feed.Source.Files) > 1 || strings.ContainsAny(strings.Join(in.feed.Source.Files, ""), "*?[{"))
}

// rollbackAdvice also names the pattern by which the dates in the paths would decide, in place of `pick: latest`.
func (in *intake) rollbackAdvice(name string) *message.Message {
	advice := message.New("gate.advice_older_file")
	if pattern, found := project.DatedPattern(strings.TrimPrefix(name, in.feed.Source.Connection+":")); found && in.feed.Source.Pick == project.PickLatest {
		return message.New("gate.advice_dated_pattern", "advice", advice, "pattern", project.Scalar(pattern))
	}
	return advice
}

// outdated gives a reason to hold the file that `pick: latest` chose, if one that it passed over has a later date in its path.
func (in *intake) outdated(files []*candidate) string {
	if !in.guardsOrder() || len(files) != 1 {
		return ""
	}
	for _, other := range slices.Backward(files[0].found.PassedOver) {
		if compareDates(files[0].found.Path, other) < 0 {
			return message.Text("gate.later_date_in_path", "file", files[0].entry.Name, "other", in.inbox.drop.Name(other), "advice", in.rollbackAdvice(files[0].entry.Name))
		}
	}
	return ""
}

// wholeRollback gives a reason to hold a whole source in which an older file takes the place of one that was loaded last.
func (in *intake) wholeRollback(ctx context.Context, files []*candidate) (string, error) {
	if !in.guardsOrder() {
		return "", nil
	}
	last, err := lastWholeLoad(ctx, in.locked)
	if err != nil {
		return "", err
	}
	gone := map[string]bool{}
	for _, file := range last.Files {
		gone[file.Name] = file.SHA256 != "" // a dictionary's edits have none
	}
	var come []*control.File
	for _, file := range files {
		if _, stays := gone[file.entry.Name]; !stays {
			come = append(come, &file.entry)
		}
		gone[file.entry.Name] = false
	}
	replaced := lastOf(last.Files, func(file *control.File) bool { return gone[file.Name] })
	if replaced == nil || come == nil {
		return "", nil
	}
	var older *control.File
	if in.feed.Source.Pick == project.PickLatest && compareDates(come[0].Name, replaced.Name) < 0 {
		older = come[0]
	}
	asked := make([]*control.File, len(come))
	for i, file := range come {
		asked[i] = file
		if follows(file.Name, replaced.Name) {
			asked[i] = &control.File{Name: file.Name, SHA256: "none"} // a new day may well equal an old one
		}
	}
	arrivals, err := in.control.Arrivals(ctx, in.feed.Name, asked)
	for _, known := range arrivals {
		if known.First.Attempt < last.Attempt && !slices.ContainsFunc(last.Files, func(file *control.File) bool { return file.SHA256 == come[known.Number].SHA256 }) {
			older = come[known.Number]
		}
	}
	if older == nil {
		return "", err
	}
	return message.Text("gate.older_file", "file", older.Name, "later", replaced.Name, "batch", last.ID, "advice", in.rollbackAdvice(older.Name)), err
}

var (
	fromMonthOn = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d[-_./年]?(?:0[1-9]|1[0-2]).*)`)
	digits      = regexp.MustCompile(`\d+`)
)

// compareDates orders two paths by their digits from a year and month on, as far as both have some. It is 0 unless both have a date.
func compareDates(path, other string) int {
	stamp := func(path string) string {
		return strings.Join(digits.FindAllString(fromMonthOn.FindString(path), -1), "")
	}
	ours, theirs := stamp(path), stamp(other)
	shared := min(len(ours), len(theirs))
	return strings.Compare(ours[:shared], theirs[:shared])
}

// follows tells whether a path has a later date than another, or differs from it only in higher numbers.
func follows(path, other string) bool {
	if order := compareDates(path, other); order != 0 {
		return order > 0
	}
	return digits.ReplaceAllString(path, "0") == digits.ReplaceAllString(other, "0") && collate.New(language.Und, collate.Numeric).CompareString(path, other) > 0
}
