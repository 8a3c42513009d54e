package archive

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/kpi"
)

const passphrase = "a phrase that nobody guesses"

func (s *site) backsUp() Backup {
	s.t.Helper()
	b, err := s.Backup(s.t.Context(), s.now, passphrase, BackupOptions{})
	s.must(err)
	return b
}

func (s *site) pieces() []string {
	keys, err := keysUnder(s.t.Context(), s.storage(), s.Name+"/_pieces/")
	s.must(err)
	return keys
}

func (s *site) opened(b Backup) pieceBackup {
	r, err := backupStore{s.storage(), s.Name}.openPieces(s.t.Context(), b, passphrase)
	s.must(err)
	return r
}

func TestABackupBringsTheProjectUpElsewhere(t *testing.T) {
	t.Parallel()
	s := newSite(t, bucket(t, "decant"), files{
		"feeds/sales.yaml": salesFeed + "  - {name: card, type: string, mask: hash}\nload: merge\nsurrogate: number\n",
		"kpis/sales.yaml":  salesKPI + "  - {name: most, max: amount}\n",
	})
	// The first bytes of a row must not be taken for the white space before it.
	s.load("10,2030-01-01,a,1,6200001234560001", "32,2030-02-01,\"b\n\\\",2,x", "3,2024-01-01,a,4,y", "4,2030-01-01,a,much,6200001234560002")
	s.archives("2024-01 1")
	update := s.load("32,2030-02-02,b,8,x")
	held := s.offer("5,never,a,1,z", "6,never,a,1,z", "7,2030-03-01,a,16,z")
	const checksum = "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM sales"
	want := s.sql(checksum)
	s.pieceBytes, s.reached = 50, func(step string) {
		if step == "write pieces" {
			s.load("8,2030-01-01,a,32,after the moment")
		}
	}
	b := s.backsUp()
	for _, key := range s.pieces() {
		body, err := s.storage().Get(t.Context(), objectstore.Object{Key: key}, 0)
		s.must(err)
		stored, err := io.ReadAll(body)
		s.must(errors.Join(err, body.Close()))
		if !bytes.HasPrefix(stored, []byte("age-encryption.org/v1\n-> scrypt")) {
			t.Fatalf("%s starts with %.40q", key, stored)
		}
	}
	_, err := s.restoreBackup(t.Context(), "", passphrase)
	s.refused(err, "not empty")

	live := s
	s = s.elsewhere()
	_, err = s.restoreBackup(t.Context(), "", passphrase+"?")
	s.refused(err, "passphrase")
	s.failsUnder([]string{"alters a read"}, b.Index[0].Name, func() error {
		_, err := s.restoreBackup(t.Context(), "", passphrase)
		return err
	})
	s.kill("restore backup", "commit ledger")
	s.refused(RequireWhole(s.project), b.ID)
	_, err = s.restoreBackup(t.Context(), b.ID, passphrase)
	s.must(errors.Join(err, RequireWhole(s.project)))
	s.change(nil)
	s.equal("DW", s.sql(checksum), want...)
	s.stored("ods", "rejects", 1)
	s.answers(kpi.Request{}, "13.00 8.00")
	s.sound()

	t.Log("the project goes on from there")
	if next := s.load("10,2030-01-01,a,1,6200001234560001"); next.Counts.Unchanged != 1 || next.ID <= held.ID {
		t.Errorf("a known row came again in batch %d: %+v", next.ID, next.Counts)
	}
	if released, err := s.loader.Release(t.Context(), held.ID, false); err != nil || released.Status != control.Published {
		t.Fatalf("the held batch: %+v, %v", released, err)
	}
	_, err = s.loader.Undo(t.Context(), update.ID, "")
	s.must(err)
	s.restores(1)
	s.equal("DW", s.sql("SELECT id, amount FROM sales ORDER BY id"), "3 4.00", "7 16.00", "10 1.00", "32 2.00")

	t.Log("its backups neither pass for those of the installation that lives on, nor prune them")
	live.now, live.reached = live.now.AddDate(0, 0, 1), func(string) {}
	live.pieceBytes = s.pieceBytes
	newest := live.backsUp()
	s.now = s.now.AddDate(1, 0, 0)
	drill := s.backsUp()
	all, err := Backups(t.Context(), s.at.Archive, s.Name, s.Dir)
	assert.Assert(t, err == nil && len(all) == 3 && drill.Origin != newest.Origin, "%v, %v", all, err)
	_, err = ReadProjectFiles(t.Context(), s.at.Archive, s.Name, s.Dir, "", passphrase)
	s.refused(err, newest.ID)
	own, _, err := pass{live.Archiver, live.storage()}.openNewest(t.Context(), backupStore{live.storage(), live.Name}, passphrase)
	assert.Assert(t, err == nil && own.ID == newest.ID, "%s, %v", own.ID, err)
	s.overwrite(backupStore{project: s.Name}.key(drill.ID, backupManifest))
	_, err = ReadProjectFiles(t.Context(), s.at.Archive, s.Name, s.Dir, "", passphrase)
	s.refused(err, "decant restore "+newest.ID)
}

func TestABackupHasEveryFileOfTheProject(t *testing.T) {
	t.Parallel()
	needed := files{
		"checks/audit.yaml":         "periods: [{name: ever, from: 2024-01-01}]\nrules: [{name: free, feed: sales, find: amount = 0}]\n",
		"jobs/night.yml":            "steps: [{load: all}, {conform: audit}]\n",
		"feeds/sales.yaml":          salesFeed + "rules: [{name: ours, check: \"shop LIKE '${prefix}%'\"}]\n",
		"values.yaml":               "prefix: a\n",
		"standards/values.yaml":     "prefix: {default: b}\n",
		"standards/.installed.json": "{}", "standards/shops.json": "[]", "standard/feeds/sales.yaml": salesFeed, "templates/daily.xlsx": "a workbook",
		"trust/ca.pem": "a certificate",
	}
	s := newSite(t, t.TempDir(), needed)
	s.change(files{project.File: "timezone: Asia/Shanghai\nconnections: {core: {url: 'postgres://u@127.0.0.1/core', ca_file: trust/ca.pem, password_file: secret}}\n", "secret": "x", "inbox/1.csv": "id\n"})
	r := s.opened(s.backsUp())
	dir := t.TempDir()
	restored, err := ReadProjectFiles(t.Context(), s.at.Archive, s.Name, dir, "", passphrase)
	s.must(err)
	s.must(errors.Join(restored.Match(), restored.Write(), restored.Match()))
	for name, want := range needed {
		got, err := os.ReadFile(filepath.Join(dir, name))
		assert.Assert(t, err == nil && string(got) == want, "%s: %q, %v", name, got, err)
	}
	assert.Assert(t, !localfile.Exists(filepath.Join(dir, "secret")) && !localfile.Exists(filepath.Join(dir, "inbox")))

	t.Log("a definition that the backup lacks is another project, and so is a backup that lacks a value")
	s.must(os.WriteFile(filepath.Join(dir, "kpis/more.yaml"), []byte(salesKPI), 0o600))
	s.refused(restored.Match(), "kpis/more.yaml")
	prove := func() error {
		return s.tidily(t.Context(), func() error { return pass{s.Archiver, s.storage()}.proveProject(t.Context(), s.stores, r) })
	}
	s.must(prove())
	r.Project = slices.DeleteFunc(r.Project, func(file storedFile) bool { return file.Name == "values.yaml" })
	s.refused(prove(), "do not give the project")
}

func TestARestoredOlderStateDoesNotPassForTheNewest(t *testing.T) {
	t.Parallel()
	live := func(id string) Backup { return Backup{ID: id, Origin: "live"} }
	from := func(origin, id, restored string) Backup {
		return Backup{ID: id, Origin: origin, Ancestors: map[string]string{"live": restored}}
	}
	assert.Assert(t, from("drill", "5", "1").mayLack(live("2")))
	assert.Assert(t, from("drill", "5", "2").mayLack(from("successor", "4", "2")))
	assert.Assert(t, !from("successor", "5", "2").mayLack(live("2")))
	assert.Assert(t, !from("successor", "5", "2").mayLack(from("successor", "4", "2")))
	assert.Assert(t, !live("6").mayLack(from("drill", "5", "1")))
}

func TestAChangeOfPassphraseStandsUntilItIsConfirmedOrTakenBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir(), nil)
	night := func(passphrase string, options BackupOptions, changed bool, kept int) Backup {
		t.Helper()
		s.now = s.now.AddDate(0, 3, 0)
		b, err := s.Backup(t.Context(), s.now, passphrase, options)
		s.must(err)
		all, err := Backups(t.Context(), s.at.Archive, s.Name, s.Dir)
		s.must(err)
		assert.Equal(t, b.PassphraseChange() != nil, changed)
		assert.Equal(t, s.recorded(control.PassphraseTask).Failure != "", changed)
		assert.Equal(t, len(all), kept)
		return b
	}
	night(passphrase+"!", BackupOptions{}, false, 1)
	night(passphrase+"！", BackupOptions{}, true, 2)
	mistyped := night(passphrase+"！", BackupOptions{}, true, 3)
	night(passphrase+"！", BackupOptions{NewPassphrase: true}, false, 1)
	_, former := mistyped.unlock(passphrase + "!")
	assert.Assert(t, former == nil, "the earlier passphrase counts as a change")
}

func TestOnlyWholeBackupsCountAndOldOnesGo(t *testing.T) {
	t.Parallel()
	s := siteOn(t, stores.Addresses{Archive: t.TempDir(), ClickHouse: testenv.ShardsURL(t)}, nil)
	s.load(someSales...)
	lists := func(want ...string) {
		t.Helper()
		backups, err := Backups(t.Context(), s.at.Archive, s.Name, s.Dir)
		s.must(err)
		var got []string
		for _, b := range backups {
			got = append(got, b.ID)
		}
		s.equal("the backups", got, want...)
	}
	_, err := s.Backup(t.Context(), s.now, "short", BackupOptions{})
	s.refused(err, PassphraseVariable)
	first := s.backsUp()
	s.now = day("2030-05-15")
	for _, suffix := range []string{"", backupManifest} {
		s.failsUnder([]string{"alters a write"}, suffix, func() error {
			_, err := s.Backup(t.Context(), s.now, passphrase, BackupOptions{})
			return err
		})
	}
	s.kill("backup", "write backup manifest")
	lists(first.ID)
	last := s.backsUp()
	lists(last.ID)
	s.hasObjects(1 + len(s.opened(last).pieces(last)))
}
