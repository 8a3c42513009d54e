package shipment

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func recordOf(t *testing.T, pattern, more string, names ...string) *days.Record {
	feed := testenv.New(t, testenv.Files{"feeds/f.yaml": "source: {files: '" + pattern + "'}\ncolumns: [{name: id, type: int}]\n" + more}).Load().Feeds[0]
	var files []*control.DatedFile
	for _, name := range names {
		values, err := feed.Source.ValuesOf(name)
		assert.NilError(t, err)
		files = append(files, &control.DatedFile{PathValues: values, Name: name, Status: control.Published})
	}
	return days.NewRecord(feed, files, nil, nil)
}

func TestADatedFeedIsCompleteUpToItsFirstGap(t *testing.T) {
	record := recordOf(t, "{date}/{till}.csv", "expect: {days: working}", "2024-03-07/a.csv", "2024-03-07/b.csv", "2024-03-08/a.csv", "2024-03-11/a.csv", "2024-03-11/b.csv")
	request := Request{Through: "2024-03-11"}
	p := completion{}.byDeliveries(record, request)
	assert.Equal(t, p.through+" "+p.empty, "2024-03-07 2024-03-08")
	assert.ErrorContains(t, p.refusal(request), "2024-03-08 (till b) is due")

	p = completion{through: p.through, empty: p.empty}.byDeliveries(record, Request{Through: "2024-03-08", Empty: true}).byDeliveries(record, request)
	assert.Equal(t, p.through+" "+p.empty, "2024-03-11 ")
	assert.NilError(t, p.refusal(request))
}

func TestAMonthlyFeedHoldsUpOnlyTheDayOnWhichItFallsDue(t *testing.T) {
	p := completion{}.byDeliveries(recordOf(t, "{yyyymm}.csv", "expect: {lag_days: 5}", "202401.csv"), Request{Through: "2024-03-20"})
	assert.Equal(t, p.through+" "+p.empty, "2024-03-03 2024-03-04")
}
