package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func draftOf(rows ...string) *draft {
	a := &answer{section: &project.Section{Name: "s"}, columns: []column{{name: "org", key: true}, {name: "total", figure: true}, {name: "overdue", clocked: true}}}
	for _, row := range rows {
		cells := strings.Fields(row)
		a.rows = append(a.rows, []export.Value{export.Text(cells[0]), export.Number(cells[1]), export.Number(cells[2])})
	}
	return &draft{answers: []*answer{a}}
}

func TestOnlyFiguresThatDifferAreChanges(t *testing.T) {
	sent := draftOf("a 1 0", "b 2 0", "b 3 0", "c 4 0", "f 0.30000000000000004 0", "m 9999999999999.01 0").figures()
	var got []string
	for _, c := range draftOf("b 3 0", "m 9999999999999.02 0", "b 5 0", "d 6 0", "a 1 7", "f 0.3000000000000001 0").changesSince(sent) {
		got = append(got, fmt.Sprintf("%s %s>%s", c.row[0].Text, c.before, c.after))
	}
	assert.DeepEqual(t, got, []string{"m 9999999999999.01>9999999999999.02", "b 2>5", "d >6", "c 4>"})
}

func TestAChangeShowsHoweverSmall(t *testing.T) {
	before, after := column{figure: true, show: project.Show{Unit: "万元", Shift: 4}}.spellChange("12345678.00", "12345679.00", nil)
	assert.Equal(t, before.Text+" "+after.Text, "1,234.5678 1,234.5679")
}

func TestPeriodsEndWithTheBusinessDate(t *testing.T) {
	for asked, want := range map[string]string{
		"2024-03-10 yesterday": "2024-03-10 2024-03-10", "2024-03-10 this_month": "2024-03-01 2024-03-10", "2024-03-31 this_month": "2024-03-01 2024-03-31",
		"2024-03-31 last_month": "2024-03-01 2024-03-31", "2024-03-30 last_month": "2024-02-01 2024-02-29", "2024-03-10 today": "2024-03-11 2024-03-11",
	} {
		date, name, _ := strings.Cut(asked, " ")
		e := edition{Reporter: Reporter{Project: &project.Project{Zone: time.UTC}}, date: date, now: time.Now().UTC()}
		p, err := e.periodOf(project.Question{Period: name})
		assert.NilError(t, err)
		assert.Equal(t, p.From+" "+p.To, want, asked)
	}
}
