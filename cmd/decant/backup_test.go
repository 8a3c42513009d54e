package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/decant-etl/decant/archive"
)

func TestABackupMovesAProjectFromEmbeddedStoresToServers(t *testing.T) {
	t.Setenv("DECANT_ARCHIVE_URL", t.TempDir())
	t.Setenv(archive.PassphraseVariable, "")
	s := newSite(t)
	s.start("backup").ends(exitUsage).says(archive.PassphraseVariable)
	t.Setenv(archive.PassphraseVariable, "a phrase that nobody guesses")
	s.drop()
	s.Write(files{"feeds/a.yaml": datedFeed("a/{date}.csv", "", "key: acct\nload: merge"), "a/2024-03-01.csv": balances + "A,1\n", "a/2024-03-03.csv": balances + "A,1\n"})
	s.Write(files{"models/counted.sql": "SELECT count() AS n FROM orders"})
	s.start("run").ends(exitDone)
	id := s.start("backup").ends(exitDone).rows("id")[0]
	s.start("backup", "list").ends(exitDone).has("id", id)
	s.start("status").ends(exitFailed).says("no copy of the data is known to have left this machine")

	t.Log("a job's step copies each backup, and the next one proves it")
	second := t.TempDir()
	t.Setenv(archive.CopyVariable, second)
	s.Write(files{"jobs/night.yaml": "steps: [{verify_backup: true}, {backup: true}]"})
	s.start("jobs", "run", "night").ends(exitDone)
	id = s.start("backup", "list").ends(exitDone).rows("id")[1]
	s.start("status").ends(exitFailed).says("no copy of the data", "backup "+id+" was restored into scratch stores")
	pieces, _ := filepath.Glob(filepath.Join(os.Getenv("DECANT_ARCHIVE_URL"), "*/_pieces/*/*", id, "*"))
	must(t, os.Remove(pieces[0]))
	s.start("backup", "verify").ends(exitFailed).says(filepath.Base(pieces[0]))
	s.start("status").ends(exitFailed).says("the backup is not proved")

	// The stores that the tests share are named by URL, as servers are.
	u := s.operator
	u.Dir, u.archive = filepath.Join(t.TempDir(), "new"), second
	u.exits(exitUsage, "restore").says("--name")
	u.exits(exitFailed, "restore", "--name", "other").says("no backup")
	u.does("restore", "--name", u.Name).has("id", id)
	u.sees("SELECT uniqExact(id) AS ids, count() AS n FROM orders", "ids n", "100001 100001")
	u.does("model", "list").has("name stale", "counted false")
	u.exits(exitFailed, "restore").says("not empty")
	// That the third day confirmed the row is in the backup too.
	u.Write(files{"a/2024-03-02.csv": balances + "A,2\n"})
	u.does("run", "a").has("duplicate", "1")
	u.does("doctor")
}
