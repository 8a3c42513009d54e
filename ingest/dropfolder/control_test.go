package dropfolder

import (
	"fmt"
	"testing"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

func TestAControlFileIsReadAsPeopleTypeIt(t *testing.T) {
	amount := &project.Column{Field: project.Field{Name: "amount", Type: coltype.Decimal}, From: []string{"金额（元）"}}
	feed := &project.Feed{Columns: []*project.Column{amount}, Fields: []*project.Field{&amount.Field}}
	for _, text := range []string{"rows=2\namount=9.5", " ROWS = 2\nsent: 10:30\nAmount : 9.5 ", "rows：２\namount：9.5", "rows＝2\n金额（元）=9.5"} {
		if figures, fault := figuresIn(text, feed); fmt.Sprint(figures) != "map[amount:9.5 rows:2]" {
			t.Errorf("%q states %v: %s", text, figures, fault)
		}
	}
}
