package standard

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/testenv"
)

const feed, feedFile = "columns: [{name: id, type: int}]\n", "feeds/a.yaml"

func TestPublishingRefusesWhatNoBranchShouldGet(t *testing.T) {
	t.Setenv("CORE_PASSWORD", "opensesame")
	for _, c := range []struct{ file, text, want string }{
		{feedFile, feed + "# log in with opensesame", "standard/feeds/a.yaml:2: this line has a password"},
		{feedFile, feed + "source: {api: 'orders?access_token=abc'}", "has a password"},
		{feedFile, feed + "description: sftp://me:pw@host", "has a password"},
		{"values.yaml", "x: {default: dct_ABCDEFGHIJKLMNOPQRSTUVWXYZ}", "standard/values.yaml:1: this line has a password"},
		{feedFile, feed + "source: {files: '${CORE_PASSWORD}'}", "CORE_PASSWORD is not declared"},
		{"models/m.sql", "SELECT ${x}", "x is not declared"},
		{feedFile, feed + "filtre: id > 0", "standard/feeds/a.yaml:2"},
		{feedFile, "description: \xb2\xe2", "UTF-8"},
		{"feeds/pos - 副本.yaml", feed, `name "pos - 副本" must start`},
		{"values.yaml", "x: {default: [1，2]}", "standard/values.yaml:1: \"1，2\" is read as one item"},
		{"decant.yaml", "name: x", "cannot have this file"},
		{"reports/r.yaml", "template: templates/form.xlsx", "standard/templates/form.xlsx"},
	} {
		hq := testenv.New(t, testenv.Files{"decant.yaml": "connections: {core: {url: 'postgres://me:${CORE_PASSWORD}@core/db'}}", "standard/" + c.file: c.text})
		if _, err := collect(hq.Load()); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "opensesame") {
			t.Errorf("%s: %v, want %s", c.text, err, c.want)
		}
	}
	hq := testenv.New(t, testenv.Files{"standard/" + feedFile: feed})
	if err := os.Symlink(filepath.Join(hq.Dir, project.File), filepath.Join(hq.Dir, "standard/feeds/b.yaml")); err != nil {
		t.Fatal(err)
	} else if _, err := collect(hq.Load()); err == nil {
		t.Error("a link is published")
	}
}

func TestAVersionHasItsComponentsAndIsTheSameFromWindows(t *testing.T) {
	const component = "version: 1\nkpi: {measures: [{name: n, count: '*'}]}\n"
	hq := testenv.New(t, testenv.Files{"components/rows.yaml": component, "standard/kpis/k.yaml": "\uFEFFfeed: a\r\nuse: rows@1\r\n", "standard/.git/config": "x"})
	files, err := collect(hq.Load())
	if want := (Files{"components/rows.yaml": []byte(component), "kpis/k.yaml": []byte("feed: a\nuse: rows@1\n")}); err != nil || files.Digest() != want.Digest() {
		t.Errorf("the version has %q: %v", files, err)
	}
}

func TestALocalEditIsNeverLost(t *testing.T) {
	const edited, newer, gone = feed + "key: id\n", feed + "index: id\n", "gone"
	content := func(text string) []byte {
		if text == gone {
			return nil
		}
		return []byte(text)
	}
	for name, c := range map[string]struct {
		local, offered string
		number         int
		replace        bool
		want, refusal  string
		kept           bool
	}{
		"untouched":                      {local: feed, offered: newer, number: 3, want: newer},
		"saved on Windows":               {local: "\uFEFF" + strings.ReplaceAll(feed, "\n", "\r\n"), offered: newer, number: 3, want: newer},
		"with a comment":                 {local: feed + "# mine", offered: newer, number: 3, want: newer, kept: true},
		"edited here alone":              {local: edited, offered: feed + "# theirs", number: 3, want: edited},
		"edited at both ends":            {local: edited, offered: newer, number: 3, want: edited, refusal: "changed both"},
		"edited here and removed there":  {local: edited, offered: gone, number: 3, want: edited, refusal: "changed both"},
		"removed here and edited there":  {local: gone, offered: newer, number: 3, want: gone, refusal: "changed both"},
		"removed there":                  {local: feed, offered: gone, number: 3, want: gone},
		"replaced":                       {local: edited, offered: newer, number: 3, replace: true, want: newer, kept: true},
		"put back":                       {local: edited, offered: feed, number: 2, replace: true, want: feed, kept: true},
		"not replaced by an invalid one": {local: edited, offered: feed + "key: none", number: 3, replace: true, want: edited, refusal: "none"},
		"an old disk":                    {local: feed, offered: newer, number: 1, want: feed, refusal: "later version 2"},
		"a number that is used again":    {local: feed, offered: newer, number: 2, want: feed, refusal: "same number"},
	} {
		branch := testenv.New(t, nil)
		takes := func(v Version, replace bool) Outcome {
			outcome, err := Taker{Project: branch.Load(), Consent: Consent{Replace: replace}, Now: time.Now()}.Decide(t.Context(), Offer{Version: v})
			if err == nil {
				err = outcome.Commit()
			}
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			return outcome
		}
		takes(Version{2, Files{feedFile: []byte(feed)}}, false)
		if branch.Write(testenv.Files{feedFile: c.local}); c.local == gone {
			branch.Remove(feedFile)
		}
		offered := Files{}
		if c.offered != gone {
			offered[feedFile] = content(c.offered)
		}
		outcome := takes(Version{c.number, offered}, c.replace)
		got, _ := fileset.Content(branch.Dir, feedFile)
		kept, _ := fileset.Content(branch.Dir, outcome.Kept[feedFile])
		if !fileset.Equal(got, content(c.want)) || (outcome.Refused != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(outcome.Refused), c.refusal) || c.kept != (string(kept) == c.local) {
			t.Errorf("%s: the file has %q and its copy %q; %v", name, got, kept, outcome.Refused)
		}
	}
}

func TestAVersionWritesNothingButDefinitions(t *testing.T) {
	for _, file := range []string{"decant.yaml", "values.yaml", "../x.yaml", "feeds/../../x.yaml", "templates/../x.xlsx", installedFile, "/etc/x.yaml"} {
		if _, err := mergeFiles(t.TempDir(), installed{}, installed{Version: Version{1, Files{file: {}}}}, true); err == nil {
			t.Errorf("%s is written", file)
		}
	}
}

func TestLaterLossesAreSeen(t *testing.T) {
	feedWith := func(keys string) *project.Feed {
		return testenv.New(t, testenv.Files{feedFile: feed + "key: id\n" + keys}).Load().Feeds[0]
	}
	for keys, loses := range map[string]bool{"load: merge": false, "load: replace": true, "load: sync": true, "retention: {ods_err: 1d}": true, "retention: {ods_err: 90y}": false} {
		if err := laterLoss(feedWith(""), feedWith(keys), time.Now()); (err != nil) != loses {
			t.Errorf("%s: %v", keys, err)
		}
	}
}

func TestSettingsThatTellDaysOtherwiseAreSeen(t *testing.T) {
	hq := &project.Project{Zone: time.UTC, CalendarName: "days"}
	utc, handedOut := method.OfZone(time.UTC), []Definition{{File: "dictionaries/days.yaml", State: AsPublished}}
	for _, c := range []struct {
		branch Inventory
		want   string
	}{
		{Inventory{Zone: utc}, ""},
		{Inventory{Zone: utc, Calendar: "days", Definitions: handedOut}, ""},
		{Inventory{Zone: utc, Definitions: handedOut}, "calendar"},
		{Inventory{Zone: method.OfZone(time.FixedZone("", 8*3600))}, "timezone"},
	} {
		if got := strings.Join(c.branch.settingsUnlike(hq), " "); got != c.want {
			t.Errorf("%+v differs in %q, want %q", c.branch, got, c.want)
		}
	}
}
