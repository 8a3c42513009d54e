package rebuild

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func feedOf(t *testing.T, definition string) *project.Feed {
	t.Helper()
	dir := t.TempDir()
	assert.NilError(t, os.Mkdir(filepath.Join(dir, "feeds"), 0o755))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, project.File), []byte("name: p"), 0o600))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "feeds", "a.yaml"), []byte("source: {files: in/*}\n"+definition), 0o600))
	p, err := project.Load(dir)
	assert.NilError(t, err)
	return p.Feeds[0]
}

func TestOnlyWhatAChangeReachesIsComputedAgain(t *testing.T) {
	const stored = `columns: [{name: a, type: int}, {name: b, type: int}, {name: card, type: string, mask: card}]
key: a
derive:
  - {name: of_a, type: string, sql: toString(a)}
  - {name: of_that, type: int, sql: length(of_a)}
  - {name: of_b, type: int, sql: b + length(card), mask: none}
`
	have := feedtable.SchemaOf(feedOf(t, stored))
	for _, c := range []struct{ from, to, want string }{
		{"a, type: int", "a, type: string", "[of_a of_that] true"},
		{"of_that, type: int", "of_that, type: string", "[of_that] false"},
		{"key: a\nderive:", "key: two\nderive:\n  - {name: idle, type: int, sql: a}\n  - {name: one, type: int, sql: b}\n  - {name: two, type: int, sql: one}", "[one two] true"},
		{"b, type: int", "b, type: bool", `must run again on "card"`},
		{"key: a", "key: [a, card]", `clear values of "card"`},
	} {
		feed := feedOf(t, strings.Replace(stored, c.from, c.to, 1))
		change, err := feedtable.RebuildOf(feed, have)
		assert.NilError(t, err)
		v, err := newConversion(feed, have, change, nil)
		if err != nil {
			assert.ErrorContains(t, err, c.want)
		} else {
			assert.Equal(t, fmt.Sprint(v.computed, v.rekeys()), c.want)
		}
	}
}

func TestATimeKeepsItsInstantOnlyIfNoZoneWentIntoIt(t *testing.T) {
	feed := feedOf(t, "columns: [{name: at, type: datetime}, {name: tick, type: datetime, format: epoch}]")
	file := func(offsets map[string]bool) *control.File {
		return &control.File{Counts: control.Counts{Loaded: 1}, Details: control.Details{Offsets: offsets}}
	}
	none, all, some := file(nil), file(map[string]bool{"at": true}), file(map[string]bool{"at": false})
	for _, c := range []struct {
		files   []*control.File
		choice  Times
		instant bool
	}{{[]*control.File{none}, "", false}, {[]*control.File{none}, Instant, true}, {[]*control.File{all, all}, WallClock, true}, {[]*control.File{some}, WallClock, false}} {
		instants, err := instantsOf(feed, c.files, c.choice)
		assert.NilError(t, err)
		assert.DeepEqual(t, instants, map[string]bool{"at": c.instant, "tick": true})
	}
	for _, mixed := range [][]*control.File{{some}, {all, none}} {
		_, err := instantsOf(feed, mixed, "")
		assert.ErrorContains(t, err, "--times")
	}
}
