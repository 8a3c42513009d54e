package layers

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// An old file that is sent again must not silently undo what later files have said.
// `resent: append` declares that names are reused, and then the order of arrival decides.

// rollbacks has a reason to hold each file of a merge that the feed has met before, and that would change a row
// which a later file of another name gave or confirmed.
func (a *attempt) rollbacks(ctx context.Context) (map[uint32]string, error) {
	if !a.ofFiles || a.batch.Mode != project.Merge || a.feed.Resent == project.ResentAppend || a.batch.Counts.Updated == 0 {
		return nil, nil
	}
	arrivals, err := a.control.Arrivals(ctx, a.feed.Name, a.batch.Files)
	arrivals = slices.DeleteFunc(arrivals, func(known control.Arrival) bool {
		file := a.batch.Files[known.Number]
		return file.Counts.Updated == 0 || file.Details.Delivery.From > 0 // what a growing file has gained is new
	})
	if err != nil || len(arrivals) == 0 {
		return nil, err
	}
	since := slices.MinFunc(arrivals, func(x, y control.Arrival) int { return cmp.Compare(x.First.Attempt, y.First.Attempt) }).First.Attempt
	loaded, err := a.control.LoadedFrom(ctx, a.feed.Name, since)
	if err != nil {
		return nil, err
	}
	later := func(known control.Arrival, other control.Loaded) bool {
		return other.After(known.First) && other.Name != a.batch.Files[known.Number].Name
	}
	if !slices.ContainsFunc(arrivals, func(known control.Arrival) bool {
		return slices.ContainsFunc(loaded, func(other control.Loaded) bool { return later(known, other) })
	}) {
		return nil, nil
	}
	witnesses, err := a.witnesses(ctx, since, loaded)
	reasons := map[uint32]string{}
	for _, known := range arrivals {
		number := uint32(known.Number)
		for _, other := range loaded {
			// Once traces are purged, any row may be one that a file confirmed.
			if later(known, other) && (witnesses[control.Meeting{File: number, Met: other.Place}] || known.Purged && other.Purged && other.Unchanged > 0) {
				reasons[number] = fmt.Sprintf("the feed has had %s, or its content, before %s of batch %d, and it would undo what that file said; "+
					"release lets it, and `resent: append` lets the last to arrive win", a.batch.Files[number].Name, other.Name, other.Batch)
			}
		}
	}
	return reasons, err
}

// witnesses ties each of the batch's files to the earlier ones that gave or confirmed a row which it changes.
func (a *attempt) witnesses(ctx context.Context, since uint32, loaded []control.Loaded) (map[control.Meeting]bool, error) {
	changed := fmt.Sprintf("(SELECT _file AS _by_file, _met_attempt AS _old_attempt, _met_row AS _old_row FROM %s WHERE _verdict = %d)", a.verdicts, updates)
	files := map[uint32]int{}
	for _, file := range loaded {
		files[file.Attempt]++
	}
	found := map[control.Meeting]bool{}
	return found, a.warehouse.Each(ctx, fmt.Sprintf(`SELECT DISTINCT _by_file, if(_origin_attempt = 0, _attempt, _origin_attempt), toNullable(if(_origin_attempt = 0, _file, _origin_file))
			FROM %s AS _keys INNER JOIN %s AS _changed ON _attempt = _old_attempt AND _row = _old_row
		UNION ALL SELECT DISTINCT _by_file, _attempt, _file
			FROM (SELECT * FROM %s WHERE %s AND _attempt >= %d AND fate = '%s') AS _traces INNER JOIN %[2]s AS _changed ON _met_attempt = _old_attempt AND _met_row = _old_row`,
		a.scratch(a.warehouse.ODS, partMet), changed, a.traces, a.ours(), since, Unchanged), nil, func(row warehouse.Row) error {
		var m control.Meeting
		var file *uint32
		err := row.Scan(&m.File, &m.Met.Attempt, &file)
		if file != nil {
			m.Met.File = *file
		}
		// A trace without a file is of use only if its batch had just one.
		found[m] = found[m] || file != nil || files[m.Met.Attempt] == 1
		return err
	})
}

// lastWholeLoad is the last published load with its files, and has none if there is no such load.
func (c *custody) lastWholeLoad(ctx context.Context) (*control.Batch, error) {
	loads, err := c.control.SinceLastLoad(ctx, c.feed.Name)
	if err != nil || len(loads) == 0 || loads[0].Status != control.Published {
		return &control.Batch{}, err
	}
	return c.control.Batch(ctx, loads[0].ID)
}

// guardsOrder tells whether the files of a whole source can take one another's place unasked.
func (in *intake) guardsOrder() bool {
	return in.inbox != nil && !in.asked && in.feed.Resent != project.ResentAppend &&
		(len(in.feed.Source.Files) > 1 || strings.ContainsAny(strings.Join(in.feed.Source.Files, ""), "*?[{"))
}

const rollbackAdvice = "release goes back to it, `decant load` takes another file, and `resent: append` lets the last to arrive win"

// outdated gives a reason to hold the file that `pick: latest` chose, if one that it passed over has a later date in its path.
func (in *intake) outdated(files []*candidate) string {
	if !in.guardsOrder() || len(files) != 1 {
		return ""
	}
	for _, other := range slices.Backward(files[0].found.PassedOver) {
		if compareDates(files[0].found.Path, other) < 0 {
			return fmt.Sprintf("%s was written last, but %s has a later date in its path; %s", files[0].entry.Name, in.inbox.drop.Name(other), rollbackAdvice)
		}
	}
	return ""
}

// wholeRollback gives a reason to hold a whole source in which an older file takes the place of one that was loaded last.
func (in *intake) wholeRollback(ctx context.Context, files []*candidate) (string, error) {
	if !in.guardsOrder() {
		return "", nil
	}
	last, err := in.lastWholeLoad(ctx)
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
	return fmt.Sprintf("%s, or its content, is older than %s of batch %d, and would undo what that file said; %s", older.Name, replaced.Name, last.ID, rollbackAdvice), err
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
