package archive

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
)

func sales(from, to int, amount string) (lines []string) {
	for id := from; id < to; id++ {
		lines = append(lines, fmt.Sprintf("%d,2030-01-%02d,s%d,%s", id, 1+id%28, id%7, amount))
	}
	return lines
}

func (s *site) recorded(task control.BackupTask) control.BackupRecord {
	records, err := s.stores.Control.BackupRecords(s.t.Context())
	s.must(err)
	return records[task]
}

// leftovers lists what a backup or a proof makes on its way.
func (s *site) leftovers() []string {
	var schemas int
	names, err := s.stores.Warehouse.Strings(s.t.Context(), fmt.Sprintf(`SELECT name FROM system.databases WHERE name LIKE concat('_proof_', lower(substr(hex(SHA256('%[1]s')), 1, 12)), '%%')
		UNION ALL SELECT name FROM system.tables WHERE database = '%[1]s_stg' AND name LIKE '_backup_%%'`, s.Name))
	s.must(err)
	db := s.stores.Control.Handle()
	defer func() { _ = db.Close() }()
	s.must(db.QueryRowContext(s.t.Context(), `SELECT count(*) FROM pg_namespace WHERE nspname = 'decant__proof_' || left(encode(sha256($1), 'hex'), 12)`, []byte(s.Name)).Scan(&schemas))
	if schemas > 0 || localfile.Exists(s.workFolder()) {
		names = append(names, "a schema or a folder")
	}
	return names
}

func TestNightsStoreWhatIsNewAndACopyRestoresThem(t *testing.T) {
	t.Parallel()
	ctx, second := t.Context(), Destination{Address: t.TempDir()}
	s := siteOn(t, stores.Addresses{Archive: t.TempDir()}, files{"feeds/sales.yaml": salesFeed + "load: merge\nkeep_input: true\nretention: {undo: 1d}\n"})
	s.load(append(sales(0, 20_000, "1"), "-1,2024-01-01,a,4")...)
	s.archives("2024-01 1")
	first := s.backsUp()
	night := func() Backup {
		t.Helper()
		s.now = s.now.AddDate(0, 0, 1)
		b := s.backsUp()
		assert.Assert(t, b.Series == first.ID && b.Added < first.Added/20, "the night stored %d bytes, and the first %d", b.Added, first.Added)
		return b
	}
	_, err := s.CopyBackup(ctx, s.now, passphrase, second)
	s.must(err)

	t.Log("a merge mixes a night's rows and keys with all the others")
	s.load(slices.Concat(sales(100, 200, "2"), sales(20_000, 20_100, "3"))...)
	s.must(s.stores.Warehouse.Exec(ctx, fmt.Sprintf("OPTIMIZE TABLE %s_dw.sales FINAL", s.Name), fmt.Sprintf("OPTIMIZE TABLE %s_dw.`sales@keys` FINAL", s.Name)))
	night()

	t.Log("a vacuum deletes rows and keys from among them, and a stream is in mid-segment")
	s.now = s.now.AddDate(0, 0, 2)
	_, err = s.Expire(ctx, s.now, false)
	s.must(err)
	s.stored("dw", "sales", 20_100)
	feed := &project.Feed{Name: "readings"}
	feed.Source.Every, feed.Source.CutAt, feed.Source.MaxSpool = 1<<50, 1<<20, 1<<20
	spool, err := stream.Open(s.project, feed, func(string) {})
	s.must(err)
	defer func() { s.must(spool.Close()) }()
	s.must(<-spool.Append(&stream.Entry{Message: ingest.Message{Body: []byte("acknowledged")}}))
	last := night()

	t.Log("a killed proof leaves nothing once anything has looked")
	s.kill("verify backup", "drop proved table")
	assert.Assert(t, len(s.leftovers()) > 1)
	_, err = s.Expire(ctx, s.now, false)
	s.must(err)
	s.equal("leftovers", s.leftovers())

	t.Log("the copy gets what it lacks, and is enough for a new machine")
	copied, err := s.CopyBackup(ctx, s.now, passphrase, Destination{Address: second.Address, Removable: true})
	s.must(err)
	assert.Assert(t, copied.ID == last.ID && copied.Sent < first.Added/10, "%d bytes were sent", copied.Sent)
	assert.Equal(t, s.recorded(control.OffsiteTask).Backup, "", "a folder on the project's own disk counts as off the machine")
	const checksum = "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM sales"
	kept, _ := filepath.Glob(filepath.Join(s.Dir, ".decant/input/sales/*.age"))
	other := &site{t: t, at: testenv.Addresses(t), now: s.now, Project: new(*s.Project)}
	other.Dir, other.at.Archive = t.TempDir(), second.Address
	definitions, err := ReadProjectFiles(ctx, second.Address, s.Name, other.Dir, "", passphrase)
	s.must(err)
	s.must(definitions.Write())
	other.change(nil)
	_, err = other.restoreBackup(ctx, "", passphrase)
	s.must(err)
	other.change(nil)
	s.equal("DW", other.sql(checksum), s.sql(checksum)...)
	other.restores(1)
	assert.Equal(t, len(kept), 2)
	for _, name := range kept {
		want, _ := os.ReadFile(name)
		got, err := os.ReadFile(strings.Replace(name, s.Dir, other.Dir, 1))
		assert.Assert(t, err == nil && slices.Equal(got, want), "the kept input differs: %v", err)
	}
	segments, err := stream.Segments(other.project, feed)
	assert.Assert(t, err == nil && len(segments) == 1, "segments: %v, %v", segments, err)
	var messages []string
	s.must(segments[0].Read(func(e *stream.Entry) error {
		messages = append(messages, string(e.Body))
		return nil
	}))
	s.equal("the spool", messages, "acknowledged")

	t.Log("a proof fails on a damaged piece, and the next backup does without it")
	r := s.opened(last)
	rows := r.Tables[slices.IndexFunc(r.Tables, func(t table) bool { return t.Name == "sales" })].Partitions["203001"]
	assert.Equal(t, rows.RemovedRows, int64(100))
	s.overwrite(r.keyOf(rows.Pieces[0]))
	_, err = s.VerifyBackup(ctx, s.now, passphrase, "")
	s.refused(err, rows.Pieces[0].Name)
	s.equal("leftovers", s.leftovers())
	s.now = s.now.AddDate(0, 2, 0)
	anew := s.backsUp()
	assert.Assert(t, anew.Series == anew.ID && s.recorded(control.ProofTask).Failure != "")
	assert.Assert(t, !slices.ContainsFunc(s.pieces(), func(key string) bool { return strings.Contains(key, first.ID) }), "the old series has outlived its backups")
	_, err = s.VerifyBackup(ctx, s.now, passphrase, "")
	s.must(err)
	assert.Equal(t, s.recorded(control.ProofTask).Failure, "")
}

// stopping is a storage whose process dies after so many deletions.
type stopping struct {
	storage
	deletions *int
}

func (s stopping) Delete(ctx context.Context, key string) error {
	if *s.deletions--; *s.deletions < 0 {
		return errOutage
	}
	return s.storage.Delete(ctx, key)
}

func TestPruningNeverCostsAPieceThatCounts(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := backupStore{objectstore.Folder(t.TempDir()), "bank"}
	current := s.series(Backup{Origin: "here", Series: "1"}, []byte("key"))
	known := map[string]piece{}
	add := func(id string, during func(), texts ...string) error {
		b := Backup{Format: backupFormat, ID: id, TakenAt: day("2030-01-0" + id), Origin: "here", Series: "1"}
		w := &pieceWriter{series: current, backup: &b, known: known, limit: 1 << 20}
		return s.add(ctx, &b, func() (err error) {
			file := storedFile{Name: "file"}
			for _, text := range texts {
				p, err := w.put(ctx, []byte(text))
				assert.NilError(t, err)
				file.Pieces = append(file.Pieces, p)
			}
			b.Index, err = w.writeIndex(ctx, contents{Kept: []storedFile{file}})
			during()
			return err
		})
	}
	whole := func() (ids []string) {
		_, ids, err := s.objects(ctx)
		assert.NilError(t, err)
		for _, id := range ids {
			b, err := s.manifest(ctx, id)
			assert.NilError(t, err)
			all, err := current.indexes().of(ctx, b)
			assert.NilError(t, err)
			assert.NilError(t, current.read(ctx, all.pieces(b), writerFunc(func([]byte) error { return nil })))
		}
		return ids
	}
	assert.NilError(t, add("1", func() {}, "always", "only the first"))
	assert.NilError(t, add("2", func() {}, "always", "since the second"))
	assert.NilError(t, add("3", func() {}, "always", "since the second", "third"))
	for kills := 0; ; kills++ {
		err := backupStore{stopping{s.storage, new(1)}, s.project}.prune(ctx, "here", current, day("2030-01-02"))
		if ids := whole(); err == nil {
			assert.DeepEqual(t, ids, []string{"3"})
			assert.Assert(t, kills > 2)
			break
		}
	}
	stored, err := current.stored(ctx)
	assert.NilError(t, err)
	assert.Equal(t, len(stored), 4, "three pieces and the index")

	t.Log("a backup whose pieces a twin has pruned does not count")
	err = add("4", func() { assert.NilError(t, s.prune(ctx, "here", current, day("2030-01-09"))) }, "always", "fourth")
	assert.ErrorContains(t, err, "another installation")
	assert.DeepEqual(t, whole(), []string{"3"})
	assert.NilError(t, add("5", func() { assert.NilError(t, s.prune(ctx, "there", current, day("2030-01-09"))) }, "always", "fifth"))
	assert.DeepEqual(t, whole(), []string{"3", "5"})
}
