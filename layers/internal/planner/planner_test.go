package planner_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/internal/planner"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCheckNamesTheLineOfWhatClickHouseRefuses(t *testing.T) {
	s := apptest.NewShop(t, "")
	for _, more := range []string{"rules: [{name: r, check: amount + till > 0}]", "derive: [{name: d, type: int, sql: 'toYear(amount, 1, 2, 3)'}]", "rules: [{name: r, check: till}]"} {
		s.Change(testenv.Files{"feeds/orders.yaml": apptest.Orders + more})
		assert.ErrorContains(t, planner.Planner{Reader: s.Loader.Feeds.Reader}.Check(t.Context(), s.Orders), "feeds/orders.yaml:8")
	}
}

func TestAPlanReadsADictionaryAtOneMarkOrItsSubstitute(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Run()
	p := planner.Planner{Reader: s.Loader.Feeds.Reader}
	plan, err := p.Plan(t.Context(), s.Orders, control.KindLoad)
	assert.NilError(t, err)
	assert.DeepEqual(t, plan.Dictionaries, map[string]uint32{"tills": 1})
	assert.Check(t, !plan.Replaying && strings.Contains(plan.Over(warehouse.Table{}, "1"), "_attempt BETWEEN 0 AND 1"))

	p.Substitutes = map[string]string{"tills": "(SELECT 'C' AS till)"}
	plan, err = p.Plan(t.Context(), s.Orders, control.KindFix)
	assert.NilError(t, err)
	assert.Check(t, plan.Replaying && strings.Contains(plan.Over(warehouse.Table{}, "1"), "FROM (SELECT 'C' AS till)"))
}
