package window

import (
	"context"
	"slices"
	"testing"
)

type memory map[string][]byte

func (m memory) Window(_ context.Context, _, id string) ([]byte, error) { return m[id], nil }

func (m memory) SaveWindow(_ context.Context, _, id, _ string, hashes []byte) error {
	m[id] = hashes
	return nil
}

func TestEqualRowsAreRecalledAsOftenAsTheyCame(t *testing.T) {
	saved, id, store := &Window{}, Digest{}, memory{}
	for _, hash := range []uint64{9, 5, 7, 5, 9, 5} {
		saved.Add(hash)
		id.Add(hash)
	}
	if err := saved.Save(t.Context(), store, "orders", id, Digest{}); err != nil {
		t.Fatal(err)
	}
	w, err := Recall(t.Context(), store, "orders", id)
	if err != nil {
		t.Fatal(err)
	}
	var known []bool
	for _, hash := range []uint64{9, 9, 9, 5, 6, 7, 7} {
		known = append(known, w.Take(hash))
	}
	if want := []bool{true, true, false, true, false, true, false}; !slices.Equal(known, want) {
		t.Errorf("known: got %v, want %v", known, want)
	}
	if got := w.Untaken(); !slices.Equal(got, []uint64{5, 5}) {
		t.Errorf("untaken: got %v", got)
	}
}

func TestAWindowThatIsGoneKnowsNoRow(t *testing.T) {
	w, err := Recall(t.Context(), memory{}, "orders", Digest{Rows: 1, Sum: 5})
	if err != nil || w.Take(5) {
		t.Errorf("the row is known, or %v", err)
	}
}
