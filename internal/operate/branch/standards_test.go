package branch

import (
	"slices"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestABranchGetsADictionarysTypesAndMasksNothingAgain(t *testing.T) {
	office := testenv.New(t, testenv.Files{"dictionaries/rates.yaml": `source: {files: rates.csv}
columns:
  - {name: 门店, type: string, mask: hash}
  - {name: "null", type: int}
  - {name: since, type: date}
  - {name: small, type: decimal, scale: 1, precision: 4}
  - {name: usual, type: decimal, scale: 2}
  - {name: large, type: decimal, precision: 38}
key: [门店, "null"]
valid_from: since`})
	ours := office.Load().Feeds[0]
	office.Write(testenv.Files{"dictionaries/rates.yaml": definitionOf(ours)})
	theirs := office.Load().Feeds[0]

	ours.Fields[0].Mask = project.Mask{}
	sameField := func(a, b *project.Field) bool { return *a == *b }
	if !slices.EqualFunc(ours.Fields, theirs.Fields, sameField) || !slices.Equal(ours.Identity(), theirs.Identity()) {
		t.Errorf("the branch has another dictionary:\n%s", definitionOf(ours))
	}
	if trim := theirs.Columns[0].Trim; trim == nil || *trim {
		t.Error("the branch would trim head office's text")
	}
}
