package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

// expires runs a pass on a day, and demands its held batches, kept files, rejects, open rejects and dead rows.
func (s *site) expires(on string, dryRun bool, want string) Expired {
	s.t.Helper()
	s.now = day(on)
	all, err := s.Expire(s.t.Context(), s.now, dryRun)
	s.must(err)
	e := all[0]
	s.equal("expired on "+on, []string{fmt.Sprint(len(e.Held), e.KeptFiles, e.Rejects, e.OpenRejects, e.DeadRows)}, want)
	return e
}

func TestEachLayerExpiresOnItsDay(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": salesFeed + "keep_input: true\nretention: {stg: 1d}\n"})
	first := s.load("1,2030-04-01,a,1", "1,2030-04-01,a,1", "2,2030-04-01,a,much")
	held := s.offer("3,never,a,1")
	scratch := fmt.Sprintf("SELECT name FROM system.tables WHERE startsWith(database, '%s_') AND match(name, '@\\\\d+@')", s.Name)
	tables, err := s.stores.Warehouse.Strings(t.Context(), scratch)
	s.must(err)
	if held.Status != control.Held || len(tables) == 0 {
		t.Fatalf("the batch is %s, with the tables %q", held.Status, tables)
	}
	s.expires("2030-04-15", false, "0 0 0 0 0")
	s.expires("2030-04-16", true, "1 0 0 0 0")
	s.expires("2030-04-16", false, "1 0 0 0 0")
	tables, err = s.stores.Warehouse.Strings(t.Context(), scratch)
	s.must(err)
	s.equal("scratch tables", tables)
	if again := s.offer("3,never,a,1"); again.Status != control.Held || again.ID == held.ID {
		t.Errorf("the expired input came again as batch %d, %s", again.ID, again.Status)
	}
	s.load("4,2030-04-02,a,1", "5,2030-04-02,a,little")

	if w := s.expires("2030-05-07", false, "1 0 0 0 0").Warning; w != nil {
		t.Errorf("eight days ahead: %v", w)
	}
	if w := s.expires("2030-05-08", false, "0 0 0 0 0").Warning; w == nil || w.Open != 1 || !w.From.Equal(day("2030-05-15")) {
		t.Errorf("a week ahead: %v", w)
	}
	s.expires("2030-05-14", false, "0 0 0 0 0")
	s.expires("2030-05-15", true, "0 1 2 1 0")
	s.stored("ods", "rejects", 3)
	s.expires("2030-05-15", false, "0 1 2 1 0")
	s.stored("ods", "rejects", 1)
	s.expires("2030-05-16", false, "0 2 1 1 0")
	s.stored("ods", "rejects", 0)
	s.hasIDs("1", "4")
	if kept, err := s.stores.Control.Batch(t.Context(), first.ID); err != nil || kept.Counts != first.Counts {
		t.Errorf("the ledger has %+v, %v", kept, err)
	}
}

func TestAHeldBatchWaitsForAsLongAsRejectsAreKept(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": salesFeed})
	held := s.offer("1,2030-04-01,a,1", "2,never,a,1", "3,never,a,1", "4,never,a,1")
	s.expires("2030-05-14", false, "0 0 0 0 0")
	s.expires("2030-05-15", true, "1 0 0 0 0")
	_, err := s.loader.Release(t.Context(), held.ID, false)
	s.must(err)
	s.hasIDs("1")
}

func TestDeadRowsAndWhatHidThemGoAfterTheUndoWindow(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": salesFeed + "load: merge\n"})
	s.load("1,2030-03-01,a,1", "2,2030-04-01,a,2")
	update := s.load("1,2030-04-02,a,4")
	_, err := s.loader.Undo(t.Context(), s.load("2,2030-04-01,a,8", "3,2030-04-01,a,16").ID, "")
	s.must(err)
	s.now = day("2030-04-20")
	young := s.load("2,2030-04-01,a,32")

	s.expires("2030-05-14", false, "0 0 0 0 0")
	s.expires("2030-05-15", false, "0 0 0 0 3")
	s.stored("dw", "sales", 3)
	s.stored("dw", "sales@keys", 3)
	s.stored("dw", "sales@tombstones", 1)
	s.answers(kpi.Request{}, "36.00")
	_, err = s.loader.Undo(t.Context(), update.ID, "")
	s.refused(err, "older than the undo window")
	_, err = s.loader.Undo(t.Context(), young.ID, "")
	s.must(err)
	s.answers(kpi.Request{}, "6.00")

	s.expires("2030-06-15", false, "0 0 0 0 1")
	s.stored("dw", "sales", 2)
	s.stored("dw", "sales@tombstones", 0)
	if now, err := s.loader.Feeds.Reader.Published(t.Context(), s.sales()); err != nil || now.Tombstones || len(now.Undone) > 0 {
		t.Errorf("the view still hides something: %+v, %v", now, err)
	}
	if c := s.load("1,2030-04-02,a,4", "2,2030-04-01,a,64", "3,2030-04-01,a,16").Counts; c.Unchanged != 1 || c.Loaded != 2 {
		t.Errorf("the next batch: %+v", c)
	}
	s.equal("DW", s.sql("SELECT id, amount FROM sales ORDER BY id"), "1 4.00", "2 64.00", "3 16.00")
	s.sound()
}

func TestAnOldDownloadGoesAndAcknowledgedMessagesStay(t *testing.T) {
	t.Parallel()
	const download = ".decant/downloads/sales/half"
	s := newSite(t, "", files{"feeds/sales.yaml": strings.Replace(salesFeed, "files: inbox/*.csv", "push: true", 1), download: "id,"})
	s.must(os.Chtimes(filepath.Join(s.Dir, download), s.now, s.now))
	spool, err := stream.Open(s.project, s.sales(), func(string) {})
	s.must(err)
	s.must(<-spool.Append(&stream.Entry{Message: ingest.Message{Format: "jsonl", Body: []byte(`{"id": 1, "at": "2030-04-01", "shop": "a", "amount": 1}`)}}))
	s.must(spool.Close())
	for _, on := range []string{"2030-04-15", "2030-04-16", "2040-01-01"} {
		s.expires(on, false, "0 0 0 0 0")
		if _, err := os.Stat(filepath.Join(s.Dir, download)); (err == nil) != (on == "2030-04-15") {
			t.Errorf("the download on %s: %v", on, err)
		}
	}
	_, err = s.loader.Run(t.Context())
	s.must(err)
	s.hasIDs("1")
}

func TestWhatReplaceSwappedOutGoesAndTheRestIsNeverArchived(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": salesFeed + "load: replace\n"})
	s.load(someSales...)
	s.load(someSales[:3]...)
	s.expires("2030-05-15", false, "0 0 0 0 4")
	s.archives()
	s.stored("dw", "sales", 3)
	s.stored("dw", "sales@keys", 3)
	s.sound()

	t.Log("nor is a master")
	s.change(files{"feeds/sales.yaml": salesFeed, "feeds/returns.yaml": `source: {files: returns/*.csv}
columns: [{name: id, type: int}]
lookups: [{feed: sales, match: id, take: [shop]}]
`})
	s.archives()
	s.Remove("feeds/returns.yaml")
	s.change(nil)
	s.archives("2024-03 2", "2025-03 1")
}
