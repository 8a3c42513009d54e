package draft

import (
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
)

func profileOf(labels ...string) *ingest.Profile {
	profile := &ingest.Profile{Rows: 2, Columns: make([]ingest.ColumnProfile, len(labels))}
	for i, label := range labels {
		c := &profile.Columns[i]
		c.Label, c.Type, c.Unique = label, coltype.String, true
	}
	return profile
}

func TestEachHeadingGetsANameOfItsOwn(t *testing.T) {
	var names []string
	for _, c := range New(profileOf("UnitPrice (€)", "unit price", "unit_price_2", "%", "2024", "金额（元）", "ＩＤ", strings.Repeat("a", 59)+"长")).Columns {
		names = append(names, c.Name)
	}
	want := []string{"unit_price", "unit_price_2", "unit_price_2_2", "column4", "c2024", "金额_元", "id", strings.Repeat("a", 59)}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestOnlyTheFirstColumnNamedLikeAKeyMayBeOne(t *testing.T) {
	profile := profileOf("row no", "amount", "order id", "customer id")
	if key := New(profile).Key; key != "order_id" {
		t.Errorf("the key is %q", key)
	}
	profile.Columns[2].Unique = false
	if key := New(profile).Key; key != "" {
		t.Errorf("with repeated orders, the key is %q", key)
	}
}

func TestAFeedIsNamedWithoutItsFilesDate(t *testing.T) {
	for path, want := range map[string]string{"in/Orders_2024-01-31.csv.gz": "orders", "20240131销售.xlsx": "销售", "2024.csv": "data", ".csv": "data"} {
		if got := FeedName(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
