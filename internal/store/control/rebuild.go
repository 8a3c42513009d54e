package control

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Rebuild is what a feed's schema keeps of its rebuilds.
type Rebuild struct {
	// Attempt is that of the last. It and those before can no longer be undone.
	Attempt uint32 `json:"attempt"`
	// Staged is set from its commit until its tables have taken the lasting ones' names. Readers use them meanwhile.
	Staged bool `json:"staged,omitempty"`
	// Retyped has the attempt that last changed each column's type.
	Retyped map[string]uint32 `json:"retyped,omitempty"`
}

// Rebuilt is what the commit of a rebuild has beside a batch.
type Rebuilt struct {
	Schema Schema
	// Thinned are the attempts of which the new tables have fewer rows than the old ones.
	Thinned []uint32
}

func (r *Rebuilt) save(ctx context.Context, tx pgx.Tx, feed string) error {
	var statements pgx.Batch
	statements.Queue(`UPDATE feeds SET shape = $2 WHERE name = $1`, feed, r.Schema)
	statements.Queue(`UPDATE batches SET thinned = true WHERE `+ofAttempts, feed, r.Thinned)
	return tx.SendBatch(ctx, &statements).Close()
}
