package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/migrations"
)

// The files of a released format's folder.
const (
	projectZip     = "project.zip"
	postgresDump   = "postgres.sql"
	clickhouseDump = "clickhouse.sql"
	notesFile      = "notes.json"
)

const releasedPassphrase = "it opens made-up data only"

// currentFormat names the folder of this build's stores, and the project in it.
func currentFormat() string {
	return fmt.Sprintf("postgres%d_clickhouse%d", migrations.Format("postgres"), migrations.Format("clickhouse"))
}

// TestReleaseWritesItsFormat is a step of `make release`. The tests below then open what it wrote.
func TestReleaseWritesItsFormat(t *testing.T) {
	if !*releasing {
		t.Skip("only `make release` writes")
	}
	folder := filepath.Join(releasedFolder, currentFormat())
	if _, err := os.Stat(folder); err == nil {
		t.Skipf("%s is kept as it was released", folder)
	}
	t.Setenv(archive.PassphraseVariable, releasedPassphrase)
	t.Setenv("SUDO_USER", "operator") // the ledger names no account of this machine
	u := newOperator(t, releasedProject)
	u.Name = currentFormat()
	u.Write(files{"decant.yaml": releasedSettings})
	stores := storesOf(t, u.Name)
	notes, err := json.MarshalIndent(u.tellStory(), "", " ")
	must(t, err)

	var project bytes.Buffer
	packer := zip.NewWriter(&project)
	must(t, packer.AddFS(os.DirFS(u.Dir)))
	must(t, packer.Close())
	kept := map[string][]byte{projectZip: project.Bytes(), notesFile: notes, postgresDump: stores.dumpPostgres(), clickhouseDump: stores.dumpClickHouse()}
	for name, content := range kept {
		for line := range bytes.Lines(content) {
			if bytes.Contains(line, []byte(filepath.Dir(u.Dir))) {
				t.Fatalf("%s names the project's folder, so the project could not move: %s", name, line)
			}
		}
	}
	must(t, os.MkdirAll(folder, 0o755))
	for name, content := range kept {
		must(t, os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
}

func TestReleasedBackupsAreRestored(t *testing.T) {
	t.Setenv(archive.PassphraseVariable, releasedPassphrase)
	eachRelease(t, func(u upgraded) {
		u.does("restore")
		u.holdsTheStory()
	})
}

func TestReleasedStoresOpenWhole(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(u upgraded) {
		u.stores.fill(u.kept(postgresDump), u.kept(clickhouseDump))
		u.answersAsReleased()
		u.holdsTheStory()
		u.admitsTheSamePeople()
		u.goesOnLoading()
		u.takesBatchesBack()
		u.restoresTheArchive()
		u.reprocessesKeptInput()
		u.mendsAHistoryAndItsModel()
		u.does("kpi", "test")
		u.does("doctor")
	})
}

// upgraded is an operator who has just installed this build over a release.
type upgraded struct {
	*operator
	releaseNotes
	folder string
	stores servedStores
}

// eachRelease unpacks each released project, beside empty stores.
func eachRelease(t *testing.T, test func(upgraded)) {
	found, err := filepath.Glob(filepath.Join(releasedFolder, "*", projectZip))
	if len(found) == 0 {
		t.Fatalf("%s has no stores: %v", releasedFolder, err)
	}
	for _, path := range found {
		folder := filepath.Dir(path)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			u := upgraded{operator: newOperator(t, nil), folder: folder, stores: storesOf(t, filepath.Base(folder))}
			u.Remove("decant.yaml")
			project, err := zip.OpenReader(path)
			must(t, err)
			must(t, errors.Join(os.CopyFS(u.Dir, project), project.Close()))
			must(t, json.Unmarshal(u.kept(notesFile), &u.releaseNotes))
			test(u)
		})
	}
}

func (u upgraded) kept(name string) []byte {
	content, err := os.ReadFile(filepath.Join(u.folder, name))
	must(u.t, err)
	return content
}

// releasedAnswer is the JSON output of a command that changes nothing.
type releasedAnswer struct {
	Command []string
	Output  json.RawMessage
}

func (u upgraded) answersAsReleased() {
	for _, released := range u.Answers {
		// This unreadable amount may be a buyer's name, which is masked.
		output := bytes.ReplaceAll(released.Output, []byte(`"forty"`), []byte(`"***"`))
		if lost := lostValues("", output, []byte(u.does(released.Command...).stdout)); lost != nil {
			u.t.Errorf("%q:\n%s", released.Command, strings.Join(lost, "\n"))
		}
	}
}

// lostValues compares two JSON values. An object may have gained keys.
func lostValues(path string, released, current json.RawMessage) (lost []string) {
	var oldObject, object map[string]json.RawMessage
	var oldList, list []json.RawMessage
	switch {
	case json.Unmarshal(released, &oldObject) == nil && json.Unmarshal(current, &object) == nil && oldObject != nil:
		for key, value := range oldObject {
			lost = append(lost, lostValues(path+"."+key, value, object[key])...)
		}
	case json.Unmarshal(released, &oldList) == nil && json.Unmarshal(current, &list) == nil && len(oldList) > 0 && len(oldList) == len(list):
		for i, value := range oldList {
			lost = append(lost, lostValues(fmt.Sprintf("%s[%d]", path, i), value, list[i])...)
		}
	default:
		was, _ := json.Marshal(released) // it spells both alike
		if is, _ := json.Marshal(current); current == nil || !bytes.Equal(was, is) {
			lost = append(lost, fmt.Sprintf("%s was %s, and is %q", path, was, current))
		}
	}
	return lost
}
