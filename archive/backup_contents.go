package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/decant-etl/decant/internal/store/control"
)

// contents is a backup's index: all that it holds, and in which pieces.
type contents struct {
	Timezone string           `json:"timezone"`
	Control  control.Contents `json:"control"`
	// Ledger has the rows of each table of the control store, as COPY's text.
	Ledger map[string][]piece `json:"ledger"`
	Tables []table            `json:"tables"`
	// Project has the project's files, and Kept those under .decant.
	Project []storedFile `json:"project"`
	Kept    []storedFile `json:"kept"`
	// Definitions is the digest of the project as it was read in its own folder.
	Definitions string `json:"definitions"`
}

// pieces lists all that a backup with these contents needs, each once.
func (c contents) pieces(b Backup) []piece {
	all := slices.Clone(b.Index)
	for _, t := range c.Control.Tables {
		all = append(all, c.Ledger[t.Name]...)
	}
	for _, t := range c.Tables {
		for _, part := range t.Partitions {
			all = append(append(all, part.Pieces...), part.Removed...)
		}
	}
	for _, file := range slices.Concat(c.Project, c.Kept) {
		all = append(all, file.Pieces...)
	}
	seen := map[piece]bool{}
	return slices.DeleteFunc(all, func(p piece) bool {
		again := seen[p]
		seen[p] = true
		return again
	})
}

func (w *pieceWriter) writeLedger(ctx context.Context, dump *control.Transfer) (ledger map[string][]piece, err error) {
	ledger = map[string][]piece{}
	for _, t := range dump.Tables {
		if ledger[t.Name], err = w.cutByContent(ctx, func(to io.Writer) error { return dump.CopyOut(ctx, t, to) }); err != nil {
			return nil, err
		}
	}
	return ledger, nil
}

// writeIndex stores the contents as lines of JSON, so that little of it is new either.
func (w *pieceWriter) writeIndex(ctx context.Context, c contents) ([]piece, error) {
	text, err := json.MarshalIndent(c, "", "")
	return w.cutByContent(ctx, func(to io.Writer) error {
		for line := range bytes.Lines(text) {
			if err == nil {
				_, err = to.Write(line)
			}
		}
		return err
	})
}

// indexes reads the contents of a series' backups. A piece that several of them share is fetched once.
type indexes struct {
	series
	fetched map[piece][]byte
}

func (s series) indexes() indexes { return indexes{s, map[piece][]byte{}} }

func (x indexes) of(ctx context.Context, b Backup) (c contents, err error) {
	var text []byte
	for _, p := range b.Index {
		if x.fetched[p] == nil {
			if _, x.fetched[p], err = x.fetch(ctx, p); err != nil {
				return c, err
			}
		}
		text = append(text, x.fetched[p]...)
	}
	if json.Unmarshal(text, &c) != nil {
		return c, errAltered
	}
	return c, nil
}
