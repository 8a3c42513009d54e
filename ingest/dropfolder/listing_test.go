package dropfolder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// localDrop reads the folder inbox of a new project.
type localDrop struct {
	*Drop
	t *testing.T
}

func newLocalDrop(t *testing.T, source *project.Source) localDrop {
	source.Files = []string{"inbox/**"}
	return localDrop{Of(&project.Project{Dir: t.TempDir(), Zone: time.UTC}, source), t}
}

func (d localDrop) put(text string, age time.Duration, names ...string) {
	for _, name := range names {
		path, at := d.project.Path("inbox/"+name), time.Now().Add(-age)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644), os.Chtimes(path, at, at)); err != nil {
			d.t.Fatal(err)
		}
	}
}

// offers demands that just these files can be taken now, in this order.
func (d localDrop) offers(want ...string) (files []File) {
	d.t.Helper()
	deliveries, err := d.List(d.t.Context(), time.Now())
	var names []string
	for _, delivery := range deliveries {
		if delivery.Waits == "" {
			files, names = append(files, delivery.File), append(names, d.under(delivery.Path))
		}
	}
	if err != nil || !slices.Equal(names, want) {
		d.t.Fatalf("got %q, want %q: %v", names, want, err)
	}
	return files
}

func TestOnlyDataFilesAreListedInTheOrderOfTheirNumbers(t *testing.T) {
	source := &project.Source{}
	source.Temporary = []string{"*.tmp"}
	d := newLocalDrop(t, source)
	d.offers()
	d.put("x", 0, "part10.csv", "part2.csv", ".hidden.csv", ".sync/a.csv", "~$open.xlsx", "half.TMP")
	d.offers("part2.csv", "part10.csv")
}

func TestAMarkerVouchesOnlyForWhatCameBeforeIt(t *testing.T) {
	source := &project.Source{}
	source.Marker = "{stem}.ok"
	d := newLocalDrop(t, source)
	d.put("x", time.Hour, "a.csv", "b.csv")
	d.put("", time.Minute, "a.ok")
	d.offers("a.csv")
	d.put("again", 0, "a.csv")
	d.offers()
}

func TestAMoveOverwritesNothingAndLeavesAChangedFile(t *testing.T) {
	source := &project.Source{}
	source.After, source.MoveTo = project.AfterMove, "inbox/done"
	d := newLocalDrop(t, source)
	moved := []string{"a.csv", "a.2.csv", "a.3.csv", "a.4.csv", "a.5.csv", "a.6.csv"}
	for _, name := range moved {
		d.put(name, 0, "a.csv")
		if err := d.TakeAway(t.Context(), d.offers("a.csv")[0]); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range moved {
		if text, err := os.ReadFile(d.project.Path("inbox/done/" + name)); string(text) != name {
			t.Errorf("%s has %q: %v", name, text, err)
		}
	}
	d.put("listed", time.Minute, "a.csv")
	listed := d.offers("a.csv")[0]
	d.put("sent anew", 0, "a.csv")
	if err := d.TakeAway(t.Context(), listed); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	d.offers("a.csv")
}
