package control

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Place is one file of one attempt. Every stored row carries its Place.
type Place struct {
	Attempt uint32 `json:"attempt"`
	File    uint32 `json:"file"`
}

// Snapshot says which of a feed's stored rows are published. Every load and undo moves the mark forward.
type Snapshot struct {
	// Mark is the last attempt that was committed.
	Mark uint32 `json:"mark"`
	// Floor hides all attempts below it, whose rows a `replace` has swapped out.
	Floor uint32 `json:"floor,omitempty"`
	// Abandoned attempts may have left rows behind without committing.
	Abandoned   []uint32 `json:"abandoned,omitempty"`
	Undone      []uint32 `json:"undone,omitempty"`
	UndoneFiles []Place  `json:"undone_files,omitempty"`
	// Tombstones tells whether any row was ever changed or deleted.
	Tombstones bool `json:"tombstones,omitempty"`
	// Freed tells whether any key was ever given up, so that a later row could take it.
	Freed bool `json:"freed,omitempty"`
	// Ceilings has the highest rank that each column of the key has had, in hex, where that is known. It is replaced, and never changed in place.
	Ceilings map[string]string `json:"ceilings,omitempty"`
	// Position is where an incremental source stands, in its own words.
	Position string `json:"position,omitempty"`
	// PositionedBy is the last attempt that Position takes in.
	PositionedBy uint32 `json:"positioned_by,omitempty"`
	// RetriedAt has the mark of each master against which the unmatched rejects were last tried.
	RetriedAt map[string]uint32 `json:"retried_at,omitempty"`
	// Settled is the last attempt that is past the undo window.
	Settled uint32 `json:"settled,omitempty"`
	// Archived is replaced, and never changed in place.
	Archived map[Month]Archived `json:"archived,omitempty"`
	Transit  *Transit           `json:"transit,omitempty"`
	Adopted  Adopted            `json:"adopted,omitzero"`
	// Removals goes up before rows that an earlier snapshot showed are deleted.
	Removals uint32 `json:"removals,omitempty"`
	// Shipped is a branch's last bundle, and Received has head office's last from each branch. Neither is changed in place.
	Shipped  *Shipped        `json:"shipped,omitempty"`
	Received map[string]Link `json:"received,omitempty"`
	// Rollups move with the mark, so that KPIs show all of a batch or none.
	Rollups Rollups `json:"rollups,omitempty"`
}

// Shape is what a feed's tables were built to hold.
type Shape struct {
	Fields   []project.Field `json:"fields"`
	Key      []string        `json:"key,omitempty"`
	Time     string          `json:"time,omitempty"`
	Index    []string        `json:"index,omitempty"`
	Timezone string          `json:"timezone"`
	// Since is the last attempt before the tables were made. It and those before have no rows in them.
	Since uint32 `json:"since,omitempty"`
}

// FeedState is a feed's row in the control store.
type FeedState struct {
	Name        string
	Shape       *Shape
	Snapshot    Snapshot
	LastAttempt uint32
	// OpenAttempt is not 0 while an attempt runs, and after one was interrupted.
	OpenAttempt uint32
	Attaching   bool
}

const selectFeeds = `SELECT name, shape, snapshot, last_attempt, open_attempt, attaching FROM feeds `

// Feeds returns the state of every feed that has one, all as of one moment.
func (s *Store) Feeds(ctx context.Context) (map[string]FeedState, error) {
	rows, _ := s.pool.Query(ctx, selectFeeds)
	return collectBy(rows, func(state FeedState) string { return state.Name })
}

// Lock is the sole right to change one feed. All its writes use the connection that holds the
// advisory lock, so none can succeed once the lock is lost.
type Lock struct {
	// State is current as of the last write through this Lock.
	State FeedState
	conn  *pgx.Conn
}

// LockFeed takes a feed's lock. If another process has it, LockFeed calls waiting and waits,
// or returns ErrBusy when waiting is nil.
func (s *Store) LockFeed(ctx context.Context, feed string, waiting func()) (*Lock, error) {
	conn, err := s.lock(ctx, feed, waiting)
	if err != nil {
		return nil, err
	}
	l := &Lock{conn: conn, State: FeedState{Name: feed}}
	err = l.exec(ctx, `INSERT INTO feeds (name) VALUES ($1) ON CONFLICT DO NOTHING`, feed)
	if err != nil {
		l.Unlock(ctx)
		return nil, err
	}
	return l, nil
}

// Unlock gives the lock up.
func (l *Lock) Unlock(ctx context.Context) { unlock(ctx, l.conn) }

// change runs one transaction, and refreshes State. A cancellation does not cut it short,
// because that would close the connection and leave the outcome unknown.
func (l *Lock) change(ctx context.Context, write func(context.Context, pgx.Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	var state FeedState
	err := pgx.BeginFunc(ctx, l.conn, func(tx pgx.Tx) (err error) {
		if err := write(ctx, tx); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, selectFeeds+`WHERE name = $1`, l.State.Name)
		state, err = pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[FeedState])
		return err
	})
	if err == nil {
		l.State = state
	}
	return err
}

func (l *Lock) exec(ctx context.Context, statement string, args ...any) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, statement, args...)
		return err
	})
}

// SaveShape records what the tables hold now, with the snapshot that goes with them.
func (l *Lock) SaveShape(ctx context.Context, shape Shape, snapshot Snapshot) error {
	return l.exec(ctx, `UPDATE feeds SET shape = $2, snapshot = $3 WHERE name = $1`, l.State.Name, shape, snapshot)
}
