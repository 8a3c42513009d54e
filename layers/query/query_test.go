package query_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/query"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachCountOfABatchHasItsRows(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: sync")
	s.Load("1,2024-01-01,1,A", "2,2024-01-01,1,A", "3,2024-01-01,1,B")
	batch := s.Load("1,2024-01-01,1,A", "2,2024-01-01,5,A", "4,2024-01-01, 4 ,B")
	list := func(filter query.RowFilter) (ids string) {
		var table export.Table
		assert.NilError(t, s.Loader.Rows.ListRows(t.Context(), s.Orders, filter, &table))
		for _, row := range table.Rows {
			ids += row[0].Text + "=" + row[2].Text + " "
		}
		return strings.TrimSpace(ids)
	}
	for fate, want := range map[feedtable.Fate]string{
		feedtable.Read: "1=1 2=5 4=4", feedtable.Loaded: "2=5 4=4", feedtable.Unchanged: "1=1",
		feedtable.Replaced: "2=1", feedtable.Deleted: "3=1", feedtable.Repaired: "4=4",
	} {
		assert.Equal(t, list(query.RowFilter{Batch: batch, Fate: fate}), want, fate)
	}
	onlyB := map[string][]string{"till": {"B"}}
	assert.Equal(t, list(query.RowFilter{Scope: onlyB}), "4=4")
	assert.Equal(t, list(query.RowFilter{Values: map[string][]string{"day": {"2024/1/1"}}, Offset: 1, Limit: 1}), "2=5")
	assert.Equal(t, list(query.RowFilter{Values: map[string][]string{"till": {"A' OR 1 --"}}}), "")
	counts, err := s.Loader.Rows.CountsInScope(t.Context(), s.Orders, onlyB, []*control.Batch{batch})
	assert.NilError(t, err)
	assert.Equal(t, counts[batch.Attempt], control.Counts{Read: 1, Loaded: 1})
}

func TestAQuerySeesAChangedFileAndLeavesTheTablesAlone(t *testing.T) {
	s := apptest.NewShop(t, "")
	ask := func(sql string) []string {
		var table export.Table
		assert.NilError(t, s.Loader.Rows.Select(t.Context(), sql, &table))
		return apptest.Lines(&table)
	}
	assert.DeepEqual(t, ask("SELECT count() FROM orders"), []string{"0"})
	s.Load("1,2024-01-01,7,A")
	s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(apptest.Orders, "{name: id, type: int}", "{name: note, type: string}", 1) + "allow_loss: [id]"})
	assert.DeepEqual(t, ask("SELECT isNull(note), amount FROM orders"), []string{"1,7"})
	assert.DeepEqual(t, s.Rows(), []string{"1,2024-01-01,7,A"})
}

func TestOnlyTheWantedCodesAreLabelled(t *testing.T) {
	t.Parallel()
	s := apptest.NewShop(t, "")
	s.Change(testenv.Files{"dictionaries/shops.yaml": `columns: [{name: code, type: string}, {name: name, type: string}]
key: code
label_column: name
rows: [["0", first], [B, unwanted], ["z'\\?{a:Int8}", last]]`})
	s.Run()
	codes := map[string]bool{`z'\?{a:Int8}`: true, "') OR true --": true}
	for i := range 30_000 { // more than one query takes
		codes[fmt.Sprint(i)] = true
	}
	shops, err := s.Loader.Rows.Feeds.Project.Feed("shops")
	assert.NilError(t, err)
	labels, err := s.Loader.Rows.Feeds.Labels(t.Context(), shops, codes)
	assert.NilError(t, err)
	assert.DeepEqual(t, labels, map[string]string{"0": "first", `z'\?{a:Int8}`: "last"})
}

func TestAColumnOfMixedTypesShowsItsValues(t *testing.T) {
	t.Parallel()
	_, stores := testenv.New(t, nil).Open()
	var got export.Table
	assert.NilError(t, stores.Warehouse.Select(t.Context(), `SELECT ifNull(toDate32OrNull(x), 0), CAST(toDateTimeOrNull(x) AS Dynamic), CAST('{"a": {"b": 1}}' AS JSON)
		FROM (SELECT arrayJoin(['2024-03-05', '']) AS x)`, nil, &got))
	assert.DeepEqual(t, []string{got.Rows[0][0].Text, got.Rows[0][1].Text, got.Rows[0][2].Text, got.Rows[1][0].Text, got.Rows[1][1].Text},
		[]string{"2024-03-05", "2024-03-05T00:00:00Z", `{"a":{"b":1}}`, "0", ""})
}
