package main

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/operate/branch/shipment"
)

const problemWords = "problems.0.code problems.0.message"

// rewritesRejects changes columns of all stored rejects.
func (u *operator) rewritesRejects(assignments string) {
	u.t.Helper()
	_, stores := u.Open()
	must(u.t, stores.Warehouse.Exec(u.t.Context(), "ALTER TABLE "+stores.Warehouse.ODS+".rejects UPDATE "+assignments+" WHERE 1 SETTINGS mutations_sync = 2"))
}

func TestRejectsAreWordedFromTheirCodes(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east")
	east := c.opens("east", "", "rules: [{name: small, check: amount < 100}, {name: odd, check: amount != 7, message: \"it's {{7}}\"}]")
	east.takes("1", cardA+",2024-01-01,1", cardA+",2024-01-01,2", cardC+",2024-01-02,"+cardB+"x", cardC+",2024-01-02,1,"+cardB,
		"1,2024-01-02,100", "2,2024-01-02,7", "3,2024-01-02,N/A", "4,2024-01-02,0.001")
	c.receives(east.carries())
	want := []string{
		"row.conflict another row has this key, with different values",
		"cell.not_a_number not a number",
		"record.field_count the row has 4 fields, and the header has 3",
		"row.rule_false the rule is false: amount < 100",
		"row.rule_message it's {{7}}",
		"cell.may_be_null not a number; if it stands for no value, list it in `nulls`",
		"cell.too_many_places more than 2 decimal places; raise `scale`, or set `round: true`",
	}
	for _, u := range []*operator{east, c.operator} {
		_, stores := u.Open()
		stored, err := stores.Warehouse.Strings(t.Context(), "SELECT arrayJoin(messages) FROM "+stores.Warehouse.ODS+".rejects")
		must(t, err)
		if len(stored) < len(want) || strings.Contains(strings.Join(stored, ""), "622202") {
			t.Errorf("the stored messages are %q", stored)
		}
		u.rewritesRejects("problems = arrayMap(p -> (p.1, p.2, 'older words'), problems)")
		u.does("rejects", "list", "takings").has(problemWords, want...)
	}
}

func TestABranchOfAnOlderReleaseShipsItsRejectsAsText(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east")
	east := c.opens("east", "", "")
	east.takes("1", cardA+",2024-01-01,oops")
	branch, office := east.application(), c.application()
	err := shipment.Ship(t.Context(), branch.Loader.Feeds, branch.Project.Feeds[0], shipment.Request{Now: time.Now()},
		func(s *shipment.Shipment, copyPart func(string, io.Writer) error) error {
			s.Messages = false
			var rejects bytes.Buffer
			must(t, copyPart("rejects", &rejects))
			_, _, err := shipment.Receive(t.Context(), office.Loader.Feeds, office.Project.Feeds[0], s, func(take func(string, []byte) error) error {
				return take("rejects", rejects.Bytes())
			})
			return err
		})
	must(t, err)
	c.does("rejects", "list", "takings").has(problemWords, "unknown not a number")
}

func (u *operator) application() *app.App {
	u.t.Helper()
	p, stores := u.Open()
	a, err := app.New(u.t.Context(), p, stores, feedtx.Options{Notify: func(string) {}}, nil)
	must(u.t, err)
	return a
}
