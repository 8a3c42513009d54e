package archive

import (
	"bytes"
	"errors"
	"io"
	"testing"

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
	b, err := s.Backup(s.t.Context(), s.now, passphrase, false)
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
	_, err := s.RestoreBackup(t.Context(), "", passphrase)
	s.refused(err, "not empty")

	s = s.elsewhere()
	_, err = s.RestoreBackup(t.Context(), "", passphrase+"?")
	s.refused(err, "passphrase")
	s.failsUnder([]string{"alters a read"}, b.Index[0].Name, func() error {
		_, err := s.RestoreBackup(t.Context(), "", passphrase)
		return err
	})
	s.kill("restore backup", "commit ledger")
	_, err = s.RestoreBackup(t.Context(), "", passphrase)
	s.must(err)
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
}

func TestABackupHasEveryFileOfTheProject(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir(), files{
		"checks/audit.yaml": "periods: [{name: ever, from: 2024-01-01}]\nrules: [{name: free, feed: sales, find: amount = 0}]\n",
		"jobs/night.yml":    "steps: [{load: all}, {conform: audit}]\n",
	})
	s.backsUp()
	dir := t.TempDir()
	_, err := RestoreProject(t.Context(), s.at.Archive, s.Name, dir, "", passphrase)
	s.must(err)
	restored, err := project.Load(dir)
	s.must(err)
	s.equal("the project's files", restored.Files(), s.project.Files()...)
}

func TestOnlyWholeBackupsCountAndOldOnesGo(t *testing.T) {
	t.Parallel()
	s := siteOn(t, stores.Addresses{Archive: t.TempDir(), ClickHouse: testenv.ShardsURL(t)}, nil)
	s.load(someSales...)
	lists := func(want ...string) {
		t.Helper()
		backups, err := s.Backups(t.Context())
		s.must(err)
		var got []string
		for _, b := range backups {
			got = append(got, b.ID)
		}
		s.equal("the backups", got, want...)
	}
	_, err := s.Backup(t.Context(), s.now, "short", false)
	s.refused(err, PassphraseVariable)
	first := s.backsUp()
	s.now = day("2030-05-15")
	for _, suffix := range []string{"", backupManifest} {
		s.failsUnder([]string{"alters a write"}, suffix, func() error {
			_, err := s.Backup(t.Context(), s.now, passphrase, false)
			return err
		})
	}
	s.kill("backup", "write backup manifest")
	lists(first.ID)
	last := s.backsUp()
	lists(last.ID)
	s.hasObjects(1 + len(s.opened(last).pieces(last)))
}
