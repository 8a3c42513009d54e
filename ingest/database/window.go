package database

import (
	"context"
	"encoding/binary"

	"github.com/decant-etl/decant/ingest/internal/window"
)

// hasher hashes some cells of a row, each after its length.
type hasher struct {
	secret [16]byte
	cells  []int
	buffer []byte
}

func (h *hasher) hash(cells [][]byte) uint64 {
	h.buffer = h.buffer[:0]
	for _, at := range h.cells {
		h.buffer = append(binary.AppendUvarint(h.buffer, uint64(len(cells[at]))), cells[at]...)
	}
	return window.Hash(h.secret, h.buffer)
}

func (r *Reading) recall(ctx context.Context) (*window.Window, error) {
	if !r.remembers() {
		return &window.Window{}, nil
	}
	return window.Recall(ctx, r.Memory, r.feed.Name, r.at.Window)
}

func (r *Reading) remember(ctx context.Context, w *window.Window, id window.Digest) error {
	if id == r.at.Window {
		return nil
	}
	return w.Save(ctx, r.Memory, r.feed.Name, id, r.committed.Window)
}
