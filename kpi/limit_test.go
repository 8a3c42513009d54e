package kpi

import (
	"errors"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestAnAnswerPastItsLimitIsRefusedAndHoldsNoBatch(t *testing.T) {
	s := newSite(t, "dimensions: [shop]\nmeasures: [{name: n, count: '*'}, {name: total, sum: amount}]",
		testenv.Files{project.File: "timezone: Asia/Shanghai\nmax_answer_rows: 2\n"})
	s.load("1,2024-03-01 10:00:00,a,x,1", "2,2024-03-01 10:00:00,b,x,2", "3,2024-03-01 10:00:00,c,x,4", "4,2024-03-02 10:00:00,a,x,8")
	s.answers(Request{Grain: "day", Measures: []string{"n"}}, "2024-03-01 3 null", "2024-03-02 1 null")
	for name, request := range map[string]Request{
		"groups":  {By: []string{"shop"}},
		"filled":  {Grain: "day", Fill: true, From: "2024-03-01", To: "2024-03-03"},
		"columns": {Grain: "day", Compare: []string{"yoy", "pop"}},
	} {
		if _, err := s.Query(t.Context(), s.sales().KPI, request); !errors.Is(err, errTooLarge) || !strings.Contains(err.Error(), "max_answer_rows") {
			t.Errorf("too many %s gave %v", name, err)
		}
	}
}
