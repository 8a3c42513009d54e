package feedtable_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

func feedOf(t *testing.T, columns, more string) *project.Feed {
	t.Helper()
	return testenv.New(t, testenv.Files{"feeds/f.yaml": "columns: [{name: id, type: int}, {name: day, type: date}, " + columns + "]\n" + more}).Load().Feeds[0]
}

func TestDiffFindsTheWayOrRefusesALoss(t *testing.T) {
	const (
		amount, note = "{name: amount, type: decimal, scale: 2, precision: 10}", "{name: note, type: string}"
		same, keyed  = amount + ", " + note, "key: id\ntime: day\n"
	)
	have := feedtable.SchemaOf(feedOf(t, same, keyed))
	for _, c := range []struct{ columns, more, want string }{
		{same, keyed, "fits"},
		{note + ", " + amount, keyed, "add [], rebuild false, mask []"},
		{same + ", {name: till, type: string, required: true}", keyed, "add [`till` Nullable(String)], rebuild false, mask []"},
		{"{name: amount, type: decimal, scale: 4, precision: 12}, " + note, keyed, "add [], rebuild true, mask []"},
		{same, keyed + "index: [note]", "add [], rebuild true, mask []"},
		{amount, keyed + "allow_loss: [note]", "add [], rebuild true, mask []"},
		{amount + ", {name: note, type: string, mask: name}", keyed + "allow_loss: [note]", "add [], rebuild true, mask [note]"},
		{amount, keyed, "would lose its history"},
		{amount + ", {name: note, type: string, mask: name}", keyed, "cannot be taken back"},
		{"{name: amount, type: decimal, scale: 4, precision: 10}, " + note, keyed, "give it `precision: 38`"},
		{"{name: amount, type: float}, " + note, keyed + "allow_loss: [amount]", "decant rebuild"},
		{same, "key: [id, note]\ntime: day", "checked against the key"},
		{same, "key: id", "are dated by"},
	} {
		feed := feedOf(t, c.columns, c.more)
		m, err := feedtable.Diff(feed, have)
		added := warehouse.List(m.Added, func(field project.Field) string { return feedtable.ColumnDefinition(&field, feed.Zone) })
		got := fmt.Sprintf("add [%s], rebuild %t, mask %v", added, m.Rebuild, m.Masked)
		if err != nil {
			got = err.Error()
		} else if feedtable.Fits(feed, &have) {
			got = "fits"
		}
		assert.Check(t, strings.Contains(got, c.want), "%s; %s: %s", c.columns, c.more, got)
	}
}

func TestTablesThatDoNotFitAreReadAsStored(t *testing.T) {
	have := feedtable.SchemaOf(feedOf(t, "{name: note, type: string}", "time: day"))
	changed := feedOf(t, "{name: till, type: string}", "time: day")
	tables, pending := feedtable.AsStored(warehouse.DatabasesOf("p"), changed, &have)
	assert.Equal(t, pending, changed)
	assert.Equal(t, tables.PublishedColumns(), "`id`, `day`, `note`")
}

func TestTablesAndViewsAreThoseOfTheGoldenFile(t *testing.T) {
	feed := feedOf(t, "{name: amount, type: decimal, scale: 2}, {name: card, type: string, mask: card}", "key: id\ntime: day")
	schema, tables := feedtable.SchemaOf(feed), feedtable.Of(warehouse.DatabasesOf("p"), feed)
	definitions := feedtable.DefinitionsOf(schema, feed.Zone)
	plain, plainDigest := tables.ViewOf(schema, control.Snapshot{Mark: 9})
	eventful, digest := tables.ViewOf(schema, control.Snapshot{
		Mark: 9, Floor: 2, Abandoned: []uint32{3}, Undone: []uint32{5}, UndoneFiles: []control.Place{{Attempt: 6, File: 1}},
		Tombstones: true, Transit: &control.Transit{Month: 202401, Through: 8},
	})
	assert.Check(t, digest != plainDigest)
	golden.Assert(t, strings.Join([]string{definitions.Rows, definitions.Keys, definitions.Tombstones, plain, eventful}, ";\n\n")+";\n", "tables.sql")
}

func TestOnlyTheWantedArchivedMonthsRefuse(t *testing.T) {
	feed := feedOf(t, "{name: note, type: string}", "time: day")
	var s control.Snapshot
	for _, month := range []control.Month{202401, 202403} {
		s = s.With(month, control.Archived{Files: []string{"file"}, Rows: 1})
	}
	day := func(month time.Month) time.Time { return time.Date(2024, month, 15, 0, 0, 0, 0, time.UTC) }
	assert.NilError(t, feedtable.RefuseArchived(feed, s, feedtable.Between(day(2), day(2))))
	assert.ErrorContains(t, feedtable.RefuseArchived(feed, s, feedtable.Between(day(2), day(4))), "--from 2024-03 --to 2024-03")
	assert.ErrorContains(t, feedtable.RefuseArchived(feed, s, feedtable.Between(day(1), day(12))), "--from 2024-01 --to 2024-03")
}

func TestATextMayBeMaskedByTheKindOfTheMask(t *testing.T) {
	for mask, want := range map[string][]bool{"": {false, false, false}, ", mask: phone": {false, false, true}, ", mask: name": {true, true, true}} {
		feed := feedOf(t, "{name: who, type: string"+mask+"}", "")
		for i, text := range []string{"张三", "OW0001", "１３８-0013-8000"} {
			assert.Check(t, feedtable.MayBeMasked(feed, text) == want[i], "%s under %q", text, mask)
		}
	}
}
