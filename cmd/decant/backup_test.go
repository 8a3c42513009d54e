package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/decant-etl/decant/archive"
)

func sizeOfPiece(t *testing.T, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.Size()
}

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
	s.start("backup", "copy", filepath.Join(second, "usb"), "--removable").ends(exitFailed).says("mounted")
	pieces, _ := filepath.Glob(filepath.Join(os.Getenv("DECANT_ARCHIVE_URL"), "*/_pieces/*/*", id, "*"))
	must(t, os.Remove(pieces[0]))
	s.start("backup", "verify").ends(exitFailed).says(filepath.Base(pieces[0]))
	s.start("backup", "verify", second).ends(exitDone).says("passed")
	s.start("backup", "verify", t.TempDir()).ends(exitFailed).says(archive.CopyVariable)
	s.start("status").ends(exitFailed).says("the backup is not proved")

	// The stores that the tests share are named by URL, as servers are.
	u := s.operator
	u.Dir, u.archive = filepath.Join(t.TempDir(), "new"), second
	u.exits(exitUsage, "restore").says("--name")
	u.exits(exitFailed, "restore", "--name", "other").says("no backup")
	u.does("backup", "list", "--name", u.Name).has("id", id)

	t.Log("a failed restore takes its files back, and the next one does not go by others")
	pieces, _ = filepath.Glob(filepath.Join(second, "*/_pieces/*/*/*/*"))
	largest := slices.MaxFunc(pieces, func(a, b string) int { return cmp.Compare(sizeOfPiece(t, a), sizeOfPiece(t, b)) })
	must(t, os.Rename(largest, largest+".aside"))
	u.exits(exitFailed, "restore", "--name", u.Name).says(filepath.Base(largest))
	must(t, os.Rename(largest+".aside", largest))
	if left, _ := filepath.Glob(filepath.Join(u.Dir, "[^.]*")); left != nil {
		t.Fatalf("a failed restore left %q", left)
	}
	u.Write(files{"decant.yaml": ""})
	u.exits(exitFailed, "status").says("restore of backup " + id)
	u.exits(exitFailed, "sql", "SELECT 1").says("restore of backup " + id)
	u.exits(exitUsage, "restore").says("feeds/a.yaml", "--keep-files")
	must(t, os.Remove(filepath.Join(u.Dir, "decant.yaml")))

	u.does("restore", "--name", u.Name).has("id", id)
	u.exits(exitFailed, "status").says("cancelled", "was open when backup "+id, "left undone")
	u.sees("SELECT uniqExact(id) AS ids, count() AS n FROM orders", "ids n", "100001 100001")
	u.does("model", "list").has("name stale", "counted false")
	u.exits(exitFailed, "restore").says("not empty")
	// That the third day confirmed the row is in the backup too.
	u.Write(files{"a/2024-03-02.csv": balances + "A,2\n"})
	u.does("run", "a").has("duplicate", "1")
	u.does("doctor")

	t.Log("the restored installation has no backup of its own to prove")
	u.Write(files{"jobs/proof.yaml": "steps: [{verify_backup: true}]"})
	u.types("jobs", "run", "proof").says("no backup that this installation took", "take a new backup first")

	t.Log("a restored branch may be a drill, so it ships only once it is told to")
	disk := t.TempDir()
	u.Write(files{"decant.yaml": "branch: east\nhead_office: {token: a-token, feeds: [a]}"})
	u.exits(exitFailed, "branch", "ship", "--to", disk).says("was restored from a backup", "--anew")
	u.exits(exitFailed, "status").says("ships nothing to head office")
	if shipped, _ := os.ReadDir(disk); len(shipped) > 0 {
		t.Errorf("the drill has shipped %v", shipped)
	}
	u.does("branch", "ship", "--anew", "--to", disk).has("bundle sent", "1 true")
	u.does("branch", "ship", "--to", disk)
	u.types("status").hides("ships nothing")
}
