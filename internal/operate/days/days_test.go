package days

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

const (
	byBranch = "source: {files: 'in/{yyyymmdd}{revision}/{branch}*.csv'}\n"
	daily    = "source: {files: 'in/{date}.csv'}\n"
	monthly  = "source: {files: 'in/{yyyymm}.csv'}\n"
)

// recordOf reads files such as "03-04 hz published", of 2024 and oldest first, which may end in a name.
// Each is a batch, numbered from 1, and has read as many rows as its number. The 4th of March is a Monday.
func recordOf(t *testing.T, definition string, calendar project.Calendar, lines ...string) *Record {
	t.Helper()
	feed := testenv.New(t, testenv.Files{"feeds/f.yaml": definition + "\ncolumns: [{name: id, type: int}]"}).Load().Feeds[0]
	var files []*control.DatedFile
	var passed []control.PassedOver
	for i, line := range lines {
		parts := append(strings.Fields(line), "a")
		values := project.PathValues{Date: "2024-" + parts[0]}
		if parts[1] != "-" {
			values.Captures = project.Captures("branch=" + parts[1])
		}
		if parts[2] == "passed" {
			passed = append(passed, control.PassedOver{PathValues: values})
		} else {
			files = append(files, &control.DatedFile{PathValues: values, Batch: int64(i + 1), Name: parts[3], Status: control.Status(parts[2]), Counts: control.Counts{Read: int64(i + 1)}})
		}
	}
	return NewRecord(feed, files, passed, calendar)
}

func at(moment string) time.Time {
	t, _ := time.Parse("2006-01-02 15:04", "2024-"+moment)
	return t
}

// grid has a word for each date, with the first letter of each delivery's state.
func grid(r *Record, from, to, now string) string {
	var words []string
	for _, date := range r.Dates("2024-"+from, "2024-"+to) {
		word := ""
		for _, d := range r.On(date, at(now)) {
			word += string(d.State[:1])
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestADeliveryGoesByWhatBecameOfItsFiles(t *testing.T) {
	for files, want := range map[string]string{
		"published a, published b":  "loaded 3 [1 2] ",
		"withdrawn a, published r1": "loaded 2 [1 2] ",
		"published a, held r1":      "held 1 [1 2] the accounts are those of what was loaded before",
		"published a, failed r1":    "failed 1 [1 2] the accounts are those of what was loaded before",
		"failed a, published r1":    "loaded 2 [2] ",
		"failed a, failed a":        "failed 0 [2] ",
		"failed a, running a":       "failed 0 [1 2] ",
		"failed a, undone a":        "missing 0 [2] batch 2 was undone",
		"superseded a, discarded a": "missing 0 [1 2] batch 2 was discarded",
		"published a, undone r1":    "loaded 1 [1 2] ",
		"undone a, published a":     "loaded 2 [1 2] ",
	} {
		lines := strings.Split("03-04 - "+strings.ReplaceAll(files, ", ", ",03-04 - "), ",")
		d := recordOf(t, daily, nil, lines...).On("2024-03-04", at("03-04 12:00"))[0]
		assert.Equal(t, fmt.Sprint(d.State, " ", d.Counts.Read, " ", d.Batches, " ", d.Note), want, files)
	}
}

func TestAFileThatWasPassedOverCountsWhileTheLaterSnapshotStands(t *testing.T) {
	const sync = daily + "load: sync\nkey: id"
	d := recordOf(t, sync, nil, "03-05 - published", "03-04 - passed").On("2024-03-04", at("04-01 00:00"))[0]
	assert.Assert(t, d.State == Loaded && d.Counts == control.Counts{} && strings.Contains(d.Note, "passed over"), "%+v", d)
	assert.Equal(t, grid(recordOf(t, sync, nil, "03-05 - undone", "03-04 - passed"), "03-04", "03-05", "04-01 00:00"), "m m")
	// Under append it was only a lower revision, of a correction that is undone.
	assert.Equal(t, grid(recordOf(t, daily, nil, "03-04 - undone", "03-04 - passed", "03-05 - published"), "03-04", "03-05", "04-01 00:00"), "m l")
}

func TestWhichCapturesAreDue(t *testing.T) {
	files := []string{"03-04 hz published", "03-04 nb published", "03-05 hz published", "03-05 xx undone", "03-06 sx published"}
	for expect, want := range map[string]string{
		"":                                       "mmn lln lmnm mml mmm",
		"expect: {captures: {branch: [hz, sx]}}": "mm llm lmn ml mm",
		"expect: {captures: [{branch: hz}, {branch: zz}], since: 20240305}": "nn lln lnm mlm mm",
	} {
		assert.Equal(t, grid(recordOf(t, byBranch+expect, nil, files...), "03-03", "03-07", "04-01 00:00"), want, expect)
	}
	assert.Equal(t, grid(recordOf(t, byBranch, nil, "03-04 - published", "03-05 hz published"), "03-04", "03-06", "04-01 00:00"), "ln l m")
	assert.Equal(t, len(recordOf(t, byBranch, nil).Lacking("2024-03-04")), 1)
}

func TestADayIsMissingFromItsDeadline(t *testing.T) {
	for _, c := range []struct{ expect, now, want string }{
		{"", "03-06 23:59", "l n"},
		{"", "03-07 00:00", "l m"},
		{"expect: {by: '06:30'}", "03-06 06:29", "l n"},
		{"expect: {by: '06:30'}", "03-06 06:30", "l m"},
		{"expect: {by: '22:00', lag_days: 0}", "03-05 22:00", "l m"},
		{"expect: {by: '06:30', lag_days: 2}", "03-06 12:00", "l n"},
	} {
		assert.Equal(t, grid(recordOf(t, daily+c.expect, nil, "03-04 - published"), "03-04", "03-05", c.now), c.want, "%v", c)
	}
	assert.Equal(t, grid(recordOf(t, daily, nil, "03-04 - published", "03-06 - published"), "03-04", "03-06", "03-06 12:00"), "l m l")
}

func TestWorkingDaysFollowTheCalendar(t *testing.T) {
	calendar := project.Calendar{"2024-03-07": false, "2024-03-10": true}
	r := recordOf(t, daily+"expect: {days: working}", calendar, "03-05 - published", "03-12 - published")
	assert.Equal(t, grid(r, "03-05", "03-12", "03-13 00:00"), "l m n m n m m l")
	assert.Equal(t, Describe(r.Gaps(at("03-13 00:00"))), "2024-03-06 to 2024-03-11")
}

func TestAMonthlyFeedHasARowForEachMonth(t *testing.T) {
	r := recordOf(t, monthly+"expect: {by: '09:00', lag_days: 5, days: mon}", nil, "01-01 - published")
	assert.Equal(t, grid(r, "01-15", "03-02", "03-05 08:59"), "l n n")
	assert.Equal(t, grid(r, "01-15", "03-02", "03-05 09:00"), "l m n")
	assert.Equal(t, r.Owed("2024-03-03")+" "+r.Owed("2024-03-04"), "2024-01-01 2024-02-01")
	r = recordOf(t, monthly, nil)
	assert.Equal(t, r.Owed("2024-03-30")+" "+r.Owed("2024-03-31"), "2024-02-01 2024-03-01")
}

func TestGapsNameTheirDaysAndCaptures(t *testing.T) {
	r := recordOf(t, byBranch, nil, "03-04 hz published", "03-04 nb published", "03-05 hz published", "03-06 hz published", "03-06 nb failed",
		"03-07 hz published", "03-07 nb held", "03-08 hz published")
	assert.Equal(t, Describe(r.Gaps(at("03-12 00:00"))),
		"2024-03-05 to 2024-03-06 (branch nb), 2024-03-08 (branch nb), 2024-03-09 to 2024-03-10 (branch hz; branch nb)")
	assert.Equal(t, Describe(recordOf(t, daily, nil).Gaps(at("03-12 00:00"))), "")
	assert.Equal(t, Describe(recordOf(t, daily+"expect: {by: '06:00'}", nil).Gaps(at("03-12 07:00"))), "2024-03-11")
}

func TestTheRangeHasADefaultAndALimit(t *testing.T) {
	records := []*Record{recordOf(t, daily, nil, "01-20 - published", "03-04 - published")}
	for _, c := range []struct{ from, to, now, want string }{
		{"", "", "03-05 12:00", "2024-02-04 2024-03-05"},
		{"", "", "12-01 12:00", "2024-02-10 2024-03-11"},
		{"", "20240131", "12-01 12:00", "2024-01-20 2024-01-31"},
		{"2024-01-01", "", "03-05 12:00", "2024-01-01 2024-03-05"},
		{"2024-03-02", "2024-03-01", "03-05 12:00", "before it begins"},
		{"2001-01-01", "", "03-05 12:00", "more than 3660 days"},
		{"2024-02-30", "", "03-05 12:00", "no business date"},
	} {
		asked, err := ParseRange(c.from, c.to)
		var all []Day
		if err == nil {
			all, err = List(records, asked, at(c.now))
		}
		if err != nil {
			assert.ErrorContains(t, err, c.want)
		} else {
			assert.Equal(t, all[0].Date+" "+all[len(all)-1].Date, c.want)
		}
	}
}
