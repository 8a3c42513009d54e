package archive

import (
	"testing"

	"github.com/decant-etl/decant/kpi"
)

func TestTheManifestsAloneBringTheArchiveBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir(), files{"feeds/sales.yaml": salesFeed + "surrogate: number\n"})
	s.load(someSales...)
	s.archives("2024-03 2", "2025-03 1")
	s.load("5,2025-03-02,a,16")
	s.restores(3)
	s.now = s.now.AddDate(0, 0, 7)
	s.archives("2024-03 2", "2025-03 2")
	s.load("6,2024-03-02,a,32")
	s.archives("2024-03 1")
	rebuilds := func(s *site, want int) {
		t.Helper()
		added, err := s.Rebuild(t.Context())
		s.must(err)
		if added != want {
			t.Fatalf("%d files were added, want %d", added, want)
		}
		s.verifies("ok", "ok", "ok")
	}

	t.Log("the catalogue is lost")
	ledger := s.stores.Control.Handle()
	defer func() { _ = ledger.Close() }()
	_, err := ledger.ExecContext(t.Context(), "DELETE FROM archive_files")
	s.must(err)
	_, err = s.Verify(t.Context())
	s.refused(err, "archive rebuild")
	rebuilds(s, 4)

	t.Log("both stores are lost")
	s = s.elsewhere()
	rebuilds(s, 4)
	rebuilds(s, 0)
	_, err = s.ask(kpi.Request{})
	s.refused(err, "are archived")
	if c := s.load(someSales[0], someSales[3]).Counts; c.Loaded != 1 {
		t.Errorf("an archived key and a lost one came again: %+v", c)
	}
	s.restores(5)
	s.equal("DW", s.sql("SELECT id, number FROM sales ORDER BY id"), "1 1", "2 2", "3 3", "4 7", "5 5", "6 6")
	s.answers(kpi.Request{}, "63.30")
	s.sound()
}
