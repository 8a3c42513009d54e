package transform_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// Each folder of testdata is a project whose last feed must give the statements beside it. -update writes those anew.
func TestADefinitionGivesTheStatementsOfItsGoldenFile(t *testing.T) {
	folders, err := filepath.Glob("testdata/*/" + project.File)
	assert.NilError(t, err)
	assert.Assert(t, len(folders) > 0)
	for _, file := range folders {
		name := filepath.Base(filepath.Dir(file))
		t.Run(name, func(t *testing.T) {
			b := batchOf(t, name)
			staged := func(name string) warehouse.Table { return warehouse.Table{Database: "stg", Name: name} }
			statements := []string{feedtable.Create(b.ODS, b.Plan.ODSDefinition()), b.RowVerdicts()}
			if len(b.Plan.Feed.Key) > 0 {
				statements = append(statements, b.KeyVerdicts("sound", "repeated", "met"), b.Keys())
			}
			statements = append(statements, b.InsertRows(staged("rows")), b.InsertRejects(staged("rejects")))
			// The steps stand once, a level to a line, and by name in each statement.
			steps := b.Rows("CONDITION")
			named := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(steps), "CONDITION", "(.*?)")).ReplaceAllString(strings.Join(statements, ";\n\n"), "STEPS($1)")
			golden.Assert(t, "-- STEPS(CONDITION)\n"+strings.ReplaceAll(steps, " FROM (", "\nFROM (")+";\n\n"+named+";\n", name+"/statements.sql")
		})
	}
}

func batchOf(t *testing.T, name string) *transform.Batch {
	t.Helper()
	p, err := project.Load(filepath.Join("testdata", name))
	assert.NilError(t, err)
	feed := p.Feeds[len(p.Feeds)-1]
	inputs := transform.Inputs{
		Entries: map[string]string{}, Surrogates: "surrogates", Replaying: name == "replay",
		Families: map[string]string{"total": "Decimal", "share": "Float64", "due": "String"},
	}
	for _, needed := range feed.Needs() {
		inputs.Entries[needed.Name] = needed.Name
	}
	file := &control.File{Name: "it's.csv", Lineage: &control.Lineage{Origin: control.Place{Attempt: 2}, Parent: control.Place{Attempt: 3}, LoadedAt: time.Unix(1, 0)}}
	return &transform.Batch{
		Plan: transform.New(feed, inputs), Tables: feedtable.Of(warehouse.DatabasesOf("p"), feed), Attempt: 7,
		Batch: &control.Batch{ID: 40, Mode: feed.Load, StartedAt: time.Unix(2, 0), Files: []*control.File{file}},
		ODS:   warehouse.Table{Database: "ods", Name: "rows"}, Verdicts: warehouse.Table{Database: "ods", Name: "verdicts"},
	}
}

func TestSparingRowsKeepsThemFromEveryExpression(t *testing.T) {
	b := batchOf(t, "steps")
	spared := b.Plan.Sparing("_row = 13")
	assert.Equal(t, len(spared.Checks), len(b.Plan.Checks)+1)
	// Its own check, the filter, the rule, and three derivations. The join for the surrogate has them all once more.
	assert.Equal(t, strings.Count(spared.Over(b.ODS, "1"), "_row = 13"), 2*6)
	assert.Check(t, !strings.Contains(b.Rows("1"), "_row = 13"))
}

func TestAKeyIsTracedToTheColumnsThatItComesFrom(t *testing.T) {
	feed := batchOf(t, "dated-lookup").Plan.Feed
	assert.DeepEqual(t, feed.SourcesOf(feed.Identity()), []string{"org", "device", "at"})
}

func TestASearchFindsAValueInAnySpelling(t *testing.T) {
	feed := batchOf(t, "steps").Plan.Feed
	for name, texts := range map[string][]string{"price": {"1,200.5", "１２００.５０"}, "day": {"2024-03-05", "2024/3/5"}} {
		field, err := feed.Field(name)
		assert.NilError(t, err)
		values, err := transform.Sought(feed, field, append(texts, "nonsense"))
		assert.NilError(t, err)
		assert.Check(t, len(values) == 2 && values[0] == values[1], "%s: %q", name, values)
	}
}
