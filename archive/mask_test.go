package archive

import (
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	clearCards  = salesFeed + "  - {name: card, type: string}\n"
	maskedCards = salesFeed + "  - {name: card, type: string, mask: card}\nallow_loss: [card]\n"
	starred     = "620000******0001"
)

// cardsInStorage decodes every Parquet file that the storage shows.
func (s *site) cardsInStorage() (cards []string) {
	s.t.Helper()
	p := pass{s.Archiver, s.storage()}
	keys, err := keysUnder(s.t.Context(), p.storage, s.Name+"/sales/")
	s.must(err)
	catalogue, err := s.stores.Control.ArchiveFiles(s.t.Context())
	s.must(err)
	for _, key := range slices.DeleteFunc(keys, func(key string) bool { return !strings.HasSuffix(key, fileSuffix) }) {
		s.must(p.read(s.t.Context(), catalogue[key].Manifest, func(vectors []*warehouse.Vector) error {
			for card, null := range vectors[4].All() {
				if !null {
					cards = append(cards, string(card))
				}
			}
			return nil
		}))
	}
	slices.Sort(cards)
	return cards
}

func (s *site) masks(want ...string) []File {
	s.t.Helper()
	inClear, err := s.Mask(s.t.Context(), s.now, false)
	s.must(err)
	var got []string
	for _, file := range inClear {
		got = append(got, file.Masking(s.now))
	}
	s.equal("the files in clear", got, want...)
	return inClear
}

// interruptsMask ends a pass at a step, with none of its tidying.
func (s *site) interruptsMask(at string) {
	s.t.Helper()
	s.reached = func(step string) {
		if step == at {
			panic(at)
		}
	}
	defer func() {
		s.reached = func(string) {}
		if recover() != at {
			s.t.Fatalf("the pass did not stop at %q", at)
		}
	}()
	_, _ = s.Mask(s.t.Context(), s.now, false)
}

func TestAColumnThatIsMaskedLaterLeavesTheArchive(t *testing.T) {
	t.Parallel()
	s := newSite(t, bucket(t, "decant"), files{"feeds/sales.yaml": clearCards})
	s.load("1,2024-03-01,a,1,6200001234560001", "2,2024-03-02,a,2,")
	s.archives("2024-03 2")
	s.load("3,2024-03-03,a,4,6200006543210001")
	s.archives("2024-03 1")
	s.masks()

	s.change(files{"feeds/sales.yaml": maskedCards})
	for _, step := range []string{"keep file", "replace files", "purge object"} {
		s.archives()
		s.interruptsMask(step)
	}
	s.masks("rewritten to mask card", "rewritten to mask card")
	s.equal("the archive's cards", s.cardsInStorage(), starred, starred)
	s.hasObjects(4)
	s.verifies("ok", "ok")
	s.masks()
	s.restores(3)
	s.equal("the rows", s.sql("SELECT id, card FROM sales ORDER BY id"), "1 "+starred, "2", "3 "+starred)
	s.sound()

	// The manifests alone still tell which files make the month.
	s = s.elsewhere()
	_, err := s.Rebuild(t.Context())
	s.must(err)
	s.restores(3)
}

func TestACatalogueFromBeforeTheMaskingFindsTheNewFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir(), files{"feeds/sales.yaml": clearCards})
	s.load("1,2024-03-01,a,1,6200001234560001")
	s.archives("2024-03 1")
	s.backsUp()
	earlier, second := s.elsewhere(), backupStore{objectstore.Folder(t.TempDir()), s.Name}
	s.must(copier{from: pass{s.Archiver, s.storage()}, to: second, outcome: new(Copied)}.copyArchive(t.Context()))
	s.change(files{"feeds/sales.yaml": maskedCards})
	s.archives()
	s.masks("rewritten to mask card")
	s.equal("the archive's cards", s.cardsInStorage(), starred)
	s.must(copier{from: pass{s.Archiver, s.storage()}, to: second, outcome: new(Copied)}.copyArchive(t.Context()))
	masked, err := keysUnder(t.Context(), s.storage(), s.Name+"/sales/")
	s.must(err)
	copied, err := keysUnder(t.Context(), second.storage, s.Name+"/")
	s.must(err)
	s.equal("the files of the copy", copied, masked...)

	_, err = earlier.restoreBackup(t.Context(), "", passphrase)
	earlier.must(err)
	earlier.change(nil)
	_, err = earlier.restoreAll()
	earlier.refused(err, "decant archive rebuild")
	_, err = earlier.Rebuild(t.Context())
	earlier.must(err)
	earlier.restores(1)
	earlier.equal("the card", earlier.sql("SELECT card FROM sales"), starred)
}

func TestMaskingLeavesNoVersionButNamesALockedFile(t *testing.T) {
	t.Parallel()
	const lock = "retention: {lock: 10y}\n"
	s := newSite(t, bucket(t, "versions"), files{"feeds/sales.yaml": clearCards})
	s.must(s.storage().Prepare(t.Context(), true))
	s.load("1,2024-03-01,a,1,6200001234560001")
	s.archives("2024-03 1")
	s.change(files{"feeds/sales.yaml": clearCards + lock})
	s.load("2,2024-04-01,a,1,6200006543210001")
	s.archives("2024-04 1")
	s.change(files{"feeds/sales.yaml": maskedCards + lock})
	s.archives()

	const stays = "card stays in clear under object lock, until 2040-04-15"
	old := s.masks("rewritten to mask card", stays)[0]
	if _, err := s.storage().Get(t.Context(), objectstore.Object{Key: old.Key, Version: old.Version}, 0); old.Version == "" || err == nil {
		t.Errorf("the version %q can still be read", old.Version)
	}
	s.masks(stays)
	s.equal("the archive's cards", s.cardsInStorage(), starred, starred, "6200006543210001")
	s.verifies("ok", "ok")

	// Once Decant takes the lock for ended, it is the server that refuses.
	_, err := s.Mask(t.Context(), day("2040-04-16"), false)
	s.refused(err, "delete s3://")
}
