package rejects_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/query"
	"github.com/decant-etl/decant/layers/rejects"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// bureau is a project with one feed of fines, which is loaded.
type bureau struct {
	*testenv.Project
	*layers.Loader
	t     *testing.T
	fines *project.Feed
}

type columnValues = map[string][]string

func newBureau(t *testing.T, definition, rows string) *bureau {
	t.Helper()
	b := &bureau{t: t, Project: testenv.New(t, testenv.Files{
		"decant.yaml":               "timezone: Asia/Shanghai",
		"dictionaries/devices.yaml": "columns: [{name: device, type: string}, {name: district, type: string}]\nkey: device\nrows: [[D1, Xihu], [D2, Binjiang]]",
		"feeds/fines.yaml":          definition + "\nlookups: [{dictionary: devices, match: device, take: district}]\nmax_rejects: 100%",
		"fines.csv":                 rows,
	})}
	p, stores := b.Open()
	var err error
	b.Loader, err = layers.New(t.Context(), p, stores, feedtx.Options{})
	b.must(err)
	b.fines = p.Feeds[1]
	batches, err := b.Run(t.Context())
	b.must(err)
	if batches[1].Status != control.Published {
		t.Fatal(batches[1].Reason)
	}
	return b
}

func (b *bureau) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// finds demands of the rejects that a filter keeps their lines, each with the values of some columns.
func (b *bureau) finds(filter rejects.Filter, columns string, want ...string) {
	b.t.Helper()
	var got []string
	b.must(b.Rejects.List(b.t.Context(), b.fines, filter, func(r *rejects.Reject) error {
		line := fmt.Sprint(r.Line)
		for name := range strings.FieldsSeq(columns) {
			line += " " + r.Values[name]
		}
		got = append(got, line)
		return nil
	}))
	if !slices.Equal(got, want) {
		b.t.Errorf("%v %v finds %q, want %q", filter.Values, filter.Scope, got, want)
	}
}

func where(name, text string) rejects.Filter {
	return rejects.Filter{Values: columnValues{name: {text}}}
}

func (b *bureau) rowsWith(values columnValues) []string {
	b.t.Helper()
	var table export.Table
	b.must(b.Rows.ListRows(b.t.Context(), b.fines, query.RowFilter{Values: values}, &table))
	return apptest.Lines(&table)
}

func (b *bureau) exports() string {
	b.t.Helper()
	path := filepath.Join(b.Dir, "export.csv")
	_, err := b.Rejects.Export(b.t.Context(), b.fines, rejects.Filter{}, rejects.Export{Path: path})
	b.must(err)
	text, err := os.ReadFile(path)
	b.must(err)
	return string(text)
}

// replays an export under a name, with pairs of old and new text.
func (b *bureau) replays(name, text string, edits ...string) error {
	b.t.Helper()
	b.Write(testenv.Files{name: strings.NewReplacer(edits...).Replace(text)})
	batches, err := b.Replay(b.t.Context(), b.fines, rejects.Filter{}, filepath.Join(b.Dir, name))
	if err == nil && batches[0].Status != control.Published {
		b.t.Fatal(batches[0].Reason)
	}
	return err
}

const plainFines = `source: {files: fines.csv}
columns: [{name: id, type: int}, {name: device, type: string, normalize: [width, upper]}, {name: at, type: datetime}, {name: fine, type: decimal, scale: 2, min: 0}]
key: id`

func TestAnOldExportAppliesOnlyItsOwnChanges(t *testing.T) {
	t.Parallel()
	b := newBureau(t, plainFines, "id,device,at,fine\n1,D9,noon,ten\n")
	old := b.exports()
	b.must(b.replays("li.csv", old, ",D9,", ",D1,"))
	if err := b.replays("wu.csv", old, ",D9,", ",D2,", ",ten,", ",10,"); err == nil || !strings.Contains(err.Error(), "device: somebody has corrected it since") {
		t.Errorf("a clash gives %v", err)
	}
	b.must(b.replays("li.csv", old, ",ten,", ",10,"))
	b.finds(rejects.Filter{}, "device at fine", "2 D1 noon 10")
	b.must(b.replays("fresh.csv", b.exports(), ",D1,", ",D2,"))
	b.must(b.replays("released.csv", "_id,id,device,at,fine\n2-1,1,D9,2024-03-05 12:00,10\n"))
	if err := b.replays("late.csv", old, ",ten,", ",11,"); err == nil || !strings.Contains(err.Error(), "fine: somebody has corrected it since") {
		t.Errorf("a clash with a row that is loaded gives %v", err)
	}
	if got := b.rowsWith(nil); !slices.Equal(got, []string{"1,D2,2024-03-05T12:00:00+08:00,10.00"}) {
		t.Errorf("DW has %q", got)
	}
}

func TestAMaskedValueInAnotherCellStaysHidden(t *testing.T) {
	t.Parallel()
	const id, phone = "33010619900101123X", "13812345678"
	b := newBureau(t, `source: {files: fines.csv}
columns:
  - {name: device, type: string}
  - {name: at, type: datetime}
  - {name: fine, type: int}
  - {name: paid, type: int, min: 0}
  - {name: citizen, type: string, mask: national_id}
  - {name: phone, type: string, mask: phone}
rules: [{name: small, check: fine < 10000}]`, strings.NewReplacer("ID", id, "PHONE", phone, "AT", "2024-03-05 10:00:00").Replace(`device,at,fine,paid,citizen,phone
D1,ID,1,0,ID,PHONE
D1,AT,PHONE,0,ID,PHONE
ID,AT,1,0,ID,PHONE
D9,AT,1,PHONE,ID,200
D1,AT,2O,0,ID,PHONE
D1,AT,1,0,ID,PHONE,more
`))
	const at = " 2024-03-05 10:00:00 "
	b.finds(rejects.Filter{}, "device at fine paid", "2 D1 *** 1 0", "3 D1"+at+"*** 0", "4 ***"+at+"1 0", "5 D9"+at+"1 ***", "6 D1"+at+"2O 0", "7    ")
	b.finds(where("fine", phone), "")
	b.finds(where("device", id), "")
	b.finds(where("device", "D1"), "", "2", "3", "6", "7")
	exported := b.exports()
	files, err := b.Rejects.Export(t.Context(), b.fines, rejects.Filter{}, rejects.Export{Path: filepath.Join(b.Dir, "by.csv"), SplitBy: "device"})
	b.must(err)
	if strings.Contains(fmt.Sprint(exported, files), id) || strings.Contains(exported, phone) {
		t.Errorf("the export is %s in %v", exported, files)
	}
	b.must(b.replays("fix.csv", exported, "D1,***,1,", "D1,2024-03-05 11:00,1,", ",2O,", ","+phone+","))
	b.finds(rejects.Filter{Unmasked: true}, "fine", "3 "+phone, "4 1", "5 1", "6 "+phone, "7 ")
	b.must(b.Rejects.List(t.Context(), b.fines, rejects.Filter{State: "history"}, func(r *rejects.Reject) error {
		if text := fmt.Sprint(r, r.Reason()); strings.Contains(text, phone) || strings.Contains(text, id) {
			t.Errorf("the history has %s", text)
		}
		return nil
	}))
}

func TestAnyRefusedCellMayBeAMaskedName(t *testing.T) {
	t.Parallel()
	b := newBureau(t, "source: {files: fines.csv}\ncolumns: [{name: device, type: string}, {name: fine, type: int}, {name: owner, type: string, mask: name}]",
		"device,fine,owner\nD1,欧阳明,200\nD1,1,李四\nD1,欧阳明\n")
	b.finds(rejects.Filter{}, "device fine", "2 D1 ***", "4  ")
	b.finds(where("device", "D1"), "", "2", "4")
	b.finds(where("device", "欧阳明"), "")
}

func TestSearchesAndScopesGoByTypedValues(t *testing.T) {
	t.Parallel()
	b := newBureau(t, plainFines+"\nload: merge", `id,device,at,fine
0,D2,2024-03-05 14:00,7
1,d1,2024/3/5 10:00,10.1
2,　ｄ１ ,2024/3/5 11:00,-4
3,D1,2024-03-05
4,d1,2024-03-05 12:00,1.005,D2,2024-03-05 12:00,2
6,D11,2024-03-05 13:00,1
`)
	b.finds(where("device", "D1"), "", "4", "5", "6")
	b.finds(where("fine", "-4.00"), "", "4")
	b.finds(where("at", "2024-03-05T11:00:00+08:00"), "", "4")
	b.finds(where("district", "Xihu"), "", "4", "5", "6")
	b.finds(rejects.Filter{Scope: columnValues{"device": {"D1"}}}, "", "4")
	for _, shown := range [][2]string{{"fine", "10.10"}, {"at", "2024-03-05T10:00:00+08:00"}, {"at", "2024-03-05 10:00"}, {"device", "d1"}, {"id", "1"}, {"district", "Xihu"}} {
		if got := b.rowsWith(columnValues{shown[0]: {shown[1]}}); !slices.Equal(got, []string{"1,D1,2024-03-05T10:00:00+08:00,10.10"}) {
			t.Errorf("%s finds %q", shown, got)
		}
	}
	if got := b.rowsWith(columnValues{"fine": {"ten"}}); got != nil {
		t.Errorf("what is no number finds %q", got)
	}

	xihu := rejects.Filter{Scope: columnValues{"district": {"Xihu"}}, Unmasked: true}
	b.finds(xihu, feedtable.RawValue, "4 ", "5 ***", "6 ***")
	if _, _, err := b.Dismiss(t.Context(), b.fines, rejects.Filter{Scope: xihu.Scope, IDs: []string{"2-5"}}, ""); err == nil {
		t.Error("one district has dismissed a line that holds another's record")
	}
	for _, cells := range []map[string]string{{"device": "D2", "fine": "4"}, {"id": "0", "device": "D2", "at": "2024-03-05 14:00", "fine": "7"}, {"id": "0", "fine": "4"}} {
		if _, err := b.Fix(t.Context(), b.fines, xihu, "2-3", 0, cells); err == nil || !strings.Contains(err.Error(), "outside your scope") {
			t.Errorf("the correction %v out of the scope gives %v", cells, err)
		}
	}
	b.finds(rejects.Filter{Scope: columnValues{"district": {"Binjiang"}}}, "")
	b.finds(rejects.Filter{IDs: []string{"2-3", "2-5"}}, "", "4", "6")
	if got := b.rowsWith(columnValues{"district": {"Binjiang"}}); !slices.Equal(got, []string{"0,D2,2024-03-05T14:00:00+08:00,7.00"}) {
		t.Errorf("the other district has %q", got)
	}
}
