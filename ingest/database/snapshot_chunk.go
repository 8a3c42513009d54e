package database

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// nextChunk goes on with reading all rows. Where no row of DW has to go, it takes them a stretch at a time.
// The database orders the values, so that no collation can make two stretches overlap.
func (r *Reading) nextChunk(ctx context.Context) (*Chunk, error) {
	p := &Chunk{reading: r, mode: r.wholeMode(), end: r.at, conditions: []string{""}}
	p.end.Chunked, p.end.After, r.loading = "", "", false
	by, started := r.chunkColumn(), r.at.Chunked != ""
	if !started && (by.Name == "" || r.feed.Dictionary || p.mode == project.Replace || p.mode == project.Sync && r.Loaded) {
		return p, nil
	}
	ref := r.ref(by)
	rest := ref + " IS NOT NULL"
	if started {
		rest = ref + " > " + r.literal(by, r.at.After)
		p.conditions[0] = rest
	}
	bound, err := r.nth(ctx, by, ref, "ASC", r.feed.Source.ChunkRows-1, rest)
	if err == nil && bound != "" && bound != r.at.After {
		upTo := ref + " <= " + r.literal(by, bound)
		var further string
		if further, err = r.nth(ctx, by, ref, "ASC", 0, ref+" > "+r.literal(by, bound)); further != "" {
			p.conditions[0] = rest + " AND " + upTo
			if !started && !by.notNull {
				p.conditions[0] = upTo + " OR " + ref + " IS NULL"
			}
			p.end.Chunked, p.end.After, r.loading = by.Name, bound, true
		}
	}
	if p.mode == project.Sync && (started || r.loading) {
		p.mode = project.Merge
	}
	return p, err
}

// wholeMode is how all rows are loaded as one batch.
func (r *Reading) wholeMode() project.Mode {
	switch {
	case r.Mode != "":
		return r.Mode
	case r.follower != nil:
		return project.Sync
	case r.keyless() && r.Position != "" && r.Anew:
		return project.Replace
	}
	return r.feed.Load
}

// chunkColumn is one that the database is likely to have an index on. Its values are stored, so it is not masked.
func (r *Reading) chunkColumn() Column {
	candidates := slices.DeleteFunc(slices.Clone(r.columns), func(c Column) bool { return c.key != 1 })
	if r.cursor != nil {
		candidates = append(candidates, r.columns[slices.Index(namesOf(r.columns), r.cursor.Name)])
	}
	for _, c := range append(candidates, r.keyColumns()...) {
		if !r.masks(c) && !r.db.isAccess() {
			return c
		}
	}
	return Column{}
}
