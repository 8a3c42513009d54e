package alerts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

func TestManyGroupsMakeFewLetters(t *testing.T) {
	w := wording{
		project: &project.Project{Zone: time.UTC}, labels: []map[string]string{nil},
		kpi:   &project.KPI{Dimensions: []*project.Dimension{{Name: "org"}}, Measures: []*project.Measure{{Name: "total"}}},
		alert: &project.Alert{Bound: project.Bound{Measure: "total", By: []string{"org"}, Max: &project.Number{}}},
	}
	var events []event
	for i := range 500 {
		told := control.AlertNotice{Group: []string{fmt.Sprint("B\n", i)}, Firing: true}
		events = append(events, event{kind: began, past: kpi.Judgement{Value: export.Int(1), Side: kpi.Above}, told: told})
	}
	mails := w.letters(events, project.EmailFormat)
	assert.Equal(t, len(mails), 1)
	assert.Equal(t, strings.Count(mails[0].Detail, "\n"), 499)

	letters, named, told := w.letters(events, project.WeComFormat), 0, 0
	assert.Equal(t, len(letters), mostLetters)
	for _, l := range letters {
		named, told = named+strings.Count(l.Detail, "org B "), told+len(l.events)
		assert.Assert(t, len(l.Detail) < 1200)
	}
	assert.Equal(t, told, 500)
	assert.Assert(t, strings.Contains(letters[mostLetters-1].Detail, fmt.Sprintf("and %d more", 500-named)))
}
