package rejects_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/query"
	"github.com/decant-etl/decant/layers/rejects"
)

func (b *bureau) fixes(id string, version uint32, cells map[string]string) error {
	_, err := b.Fix(b.t.Context(), b.fines, rejects.Filter{}, id, version, cells)
	return err
}

func (b *bureau) refused(err error, pieces ...string) {
	b.t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(fmt.Sprint(err), piece) {
			b.t.Errorf("got %v, want a refusal with %q", err, piece)
		}
	}
}

func (b *bureau) hasRows(want ...string) {
	b.t.Helper()
	var table export.Table
	b.must(b.Rows.ListRows(b.t.Context(), b.fines, query.RowFilter{}, &table))
	var got []string
	for _, row := range table.Rows {
		var cells []string
		for _, value := range row[:len(b.fines.Columns)] {
			cells = append(cells, value.Text)
		}
		got = append(got, strings.Join(cells, ","))
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("DW has %q, want %q", got, want)
	}
}

const maskedFines = `source: {files: fines.csv}
columns:
  - {name: device, type: string}
  - {name: card, type: string, mask: card}
  - {name: phone, type: string, mask: phone}
  - {name: fine, type: decimal, scale: 2}
  - {name: note, type: string}
`

func TestACorrectionNeitherShowsNorLoadsAHiddenCell(t *testing.T) {
	t.Parallel()
	const card = "6222021234567890123"
	b := newBureau(t, maskedFines, strings.ReplaceAll(`device,card,phone,fine,note
D1,,13812340014,x,CARD
D9,CARD,13812340014,CARD,a
`, "CARD", card))
	b.refused(b.fixes("2-1", 0, map[string]string{"card": card}), "note", "retyped or cleared")
	b.refused(b.fixes("2-1", 0, map[string]string{"fine": "5"}), "note", "retyped or cleared")
	b.refused(b.replays("fix.csv", b.exports(), ",x,", ",5,"), "fix.csv", "reject 2-1: note")
	b.must(b.fixes("2-2", 0, map[string]string{"device": "D1"}))
	b.finds(rejects.Filter{}, "device fine note", "2 D1 x ***", "3 D1 *** a")
	b.hasRows()
	b.must(b.fixes("2-1", 0, map[string]string{"card": card, "fine": "5", "note": ""}))
	b.hasRows("D1,622202*********0123,138****0014,5.00,")
}

func TestACellStaysHiddenWhenItsRejectFailsForAnotherReason(t *testing.T) {
	t.Parallel()
	b := newBureau(t, maskedFines+"rules: [{name: mobile, check: \"startsWith(phone, '13')\"}]", "device,card,phone,fine,note\nD9,,15912340014,1,13812340015\n")
	b.finds(rejects.Filter{}, "note", "2 ***")
	b.Write(map[string]string{"feeds/fines.yaml": maskedFines + "lookups: [{dictionary: devices, match: device, take: district}]"})
	p, stores := b.Open()
	var err error
	b.Loader, err = layers.New(t.Context(), p, stores, feedtx.Options{})
	b.must(err)
	b.fines = p.Feeds[1]
	batches, err := b.Replay(t.Context(), b.fines, rejects.Filter{}, "")
	if err != nil || batches[0].Counts.Rejected != 1 {
		t.Fatal(batches, err)
	}
	b.finds(rejects.Filter{}, "note", "2 ***")
}

func TestSlippedNumbersAreHiddenHoweverTheyAreTyped(t *testing.T) {
	t.Parallel()
	b := newBureau(t, maskedFines, strings.ReplaceAll(`device,card,phone,fine,note
D9,CARD,13812340014,1,13812340014
D9,CARD,+86 138 1234 0014,1,１３８-1234-0014
D9,CARD,13812340014,1,paid by CARD
D9,CARD,,1,138.1234.0014
D9,,13812340014,1,6222_0212_3456_7890
D9,,,12345678.90,v1.2.3
D9,CARD,13812340014,1,order 20240305001
D9,,13812340014,1,378282246310005
D9,,13812340014,1,"4,111,111,111,111,111"
D9,CARD,,1,008613987654321
`, "CARD", "6222021234567890123"))
	b.finds(rejects.Filter{}, "fine note", "2 1 ***", "3 1 ***", "4 1 ***", "5 1 ***", "6 1 ***", "7 12345678.90 v1.2.3", "8 1 order 20240305001", "9 1 ***", "10 1 ***", "11 1 ***")
}

func TestAnIDIsKnownInItsOldFormAndItsNew(t *testing.T) {
	t.Parallel()
	b := newBureau(t, strings.Replace(maskedFines, "mask: card", "mask: national_id", 1), `device,card,phone,fine,note
D9,,13812340014,1,110105491231002
D9,,13812340014,1,11010519491231002X
D9,,13812340014,1,1101051949123100
`)
	b.finds(rejects.Filter{}, "note", "2 ***", "3 ***", "4 1101051949123100")
}

func TestAFilteredRowHidesANumberThatNoStepHasPassed(t *testing.T) {
	t.Parallel()
	b := newBureau(t, maskedFines+"derive: [{name: whose, type: string, sql: lower(note)}]\nfilter: whose = 'ours'", strings.NewReplacer("OWN", "6222021234567890123,13812340014", "OTHER", "6222029999999999999").Replace(`device,card,phone,fine,note
D1,OWN,1,OTHER
OTHER,OWN,1,theirs
D1,OWN,13812340099,theirs
`))
	b.finds(rejects.Filter{}, "device fine note", "2 D1 1 ***", "3 *** 1 theirs", "4 D1 13812340099 theirs")
	b.finds(where("note", "6222029999999999999"), "")
}

const roomFines = `columns: [{name: device, type: string}, {name: at, type: datetime}, {name: room, type: string}, {name: fine, type: decimal, scale: 3}, {name: n, type: int}]
`

func TestASpreadsheetsChangesAreNoCorrections(t *testing.T) {
	t.Parallel()
	b := newBureau(t, roomFines+"source: {files: fines.csv}", "device,at,room,fine,n\nD1,2024-03-05 15:05:37,1.10,1.50,x\nD1,2024-03-05 16:00:00,3-4,2,y\n")
	sheet := b.exports()
	b.refused(b.replays("a.csv", sheet, ",1.10,", ",1.1,", ",3-4,", ",3月4日,"), `2-1: room: "1.10" has become "1.1"`, "2-2: room")
	b.refused(b.replays("a.csv", sheet, "2024-03-05 15:05:37", "2024/3/5 15:05"), "2-1: at", "XLSX")
	b.refused(b.replays("a.csv", "_id;device;at;room;fine;n\n2-2;D1;2024-03-05 16:00:00;3-4;1,500;1\n"), "2-2: fine", "two numbers")
	b.must(b.replays("a.csv", sheet, "2024-03-05 16:00:00", "2024/3/5 16:00", ",y,", ",2,"))
	b.must(b.Rejects.List(t.Context(), b.fines, rejects.Filter{State: "fixed"}, func(r *rejects.Reject) error {
		if fmt.Sprint(r.Corrected) != "map[n:2]" {
			t.Errorf("the corrections are %v", r.Corrected)
		}
		return nil
	}))
	b.must(b.fixes("2-1", 0, map[string]string{"room": "1.1", "n": "1"}))
	b.hasRows("D1,2024-03-05T16:00:00+08:00,3-4,2.000,2", "D1,2024-03-05T15:05:37+08:00,1.1,1.500,1")
}

func TestACorrectionUnderADecimalCommaHasOneMeaning(t *testing.T) {
	t.Parallel()
	b := newBureau(t, roomFines+`source: {files: fines.csv, decimal: ","}`, "device;at;room;fine;n\nD1;2024-03-05 10:00;a;x;1\n")
	b.refused(b.fixes("2-1", 0, map[string]string{"fine": "2.500"}), "two numbers")
	b.refused(b.replays("a.csv", b.exports(), ",x,", ",２.５００,"), "two numbers")
	b.must(b.fixes("2-1", 0, map[string]string{"fine": "2,500"}))
	b.hasRows("D1,2024-03-05T10:00:00+08:00,a,2.500,1")
}

func TestOnlyAnotherValueClashesAndNoChangeIsDropped(t *testing.T) {
	t.Parallel()
	b := newBureau(t, plainFines, "id,device,at,fine\n1,D1,noon,ten\n2,D1,2024-03-05 10:00,\" bad \"\n")
	b.finds(where("fine", " bad "), "", "3")
	b.finds(where("fine", "bad"), "", "3")
	old := b.exports()
	b.must(b.replays("li.csv", old, ",ten,", ",5,"))
	b.must(b.replays("wu.csv", old, ",ten,", ",5.00,", ",noon,", ",2024-03-05 12:00,"))
	b.must(b.replays("li.csv", old, ",ten,", ",5.0,"))
	b.refused(b.replays("li.csv", old, ",1,D1,", ",1,D2,"), "li.csv", "reject 2-1: device", "fixed already")
	_, _, err := b.Dismiss(t.Context(), b.fines, rejects.Filter{IDs: []string{"2-2"}}, "")
	b.must(err)
	b.refused(b.replays("li.csv", old, `," bad ",`, ",7,"), "reject 2-2: fine", "dismissed already")
	b.hasRows("1,D1,2024-03-05T12:00:00+08:00,5.00")
}

func TestAnEntryAsItWasListedIsNoClash(t *testing.T) {
	t.Parallel()
	b := newBureau(t, plainFines, "id,device,at,fine\n1,D1,noon,ten\n")
	b.Write(map[string]string{
		"dictionaries/rates.yaml": "source: {files: rates.csv, decimal: \",\"}\ncolumns: [{name: k, type: string}, {name: r, type: decimal, scale: 3}]\nkey: k",
		"rates.csv":               "k;r\nB;9,5\n",
	})
	p, stores := b.Open()
	loader, err := layers.New(t.Context(), p, stores, feedtx.Options{})
	b.must(err)
	rates, err := p.Feed("rates")
	b.must(err)
	set := func(value, was string) error {
		_, err := loader.Edit(t.Context(), rates, layers.SetEntry, map[string]string{"k": "B", "r": value}, map[string]string{"r": was})
		return err
	}
	b.must(set("3", "9.500"))
	b.refused(set("4", "9.500"), "somebody has changed it")
	b.must(set("4", "3,000"))
}
