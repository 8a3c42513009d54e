package control

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Place is one file of one attempt. Every stored row carries its Place.
type Place struct {
	Attempt uint32 `json:"attempt"`
	File    uint32 `json:"file"`
}

// After tells whether p was read later than other.
func (p Place) After(other Place) bool {
	return p.Attempt > other.Attempt || p.Attempt == other.Attempt && p.File > other.File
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
	// Overwritten hides the files that a later snapshot of their captures has taken the place of. It is replaced, and never changed in place.
	Overwritten []Overwritten `json:"overwritten,omitempty"`
	// Replaced hides, in the order of the attempts, the earlier rows of the days that a model's builds have made anew. It is replaced, and never changed in place.
	Replaced []ReplacedDays `json:"replaced,omitempty"`
	// CleanSince is the attempt from which none has written or closed a reject. It is 0 if the last one did, or may have.
	CleanSince uint32 `json:"clean_since,omitempty"`
	// Tombstones tells whether any row was ever changed or deleted.
	Tombstones bool `json:"tombstones,omitempty"`
	// Freed tells whether any key was ever given up, so that a later row could take it.
	Freed bool `json:"freed,omitempty"`
	// HighWater has the highest rank that each column of the key has had, in hex, where that is known. It is replaced, and never changed in place.
	HighWater map[string]string `json:"ceilings,omitempty"`
	// Position is where an incremental source stands, in its own words.
	Position string `json:"position,omitempty"`
	// PositionedBy is the last attempt that Position takes in.
	PositionedBy uint32 `json:"positioned_by,omitempty"`
	// RetriedAt has the mark of each master against which the unmatched rejects were last tried.
	RetriedAt map[string]uint32 `json:"retried_at,omitempty"`
	// Stale has the rows that differ from what their lookups give.
	Stale *Staleness `json:"stale,omitempty"`
	// Built is set for a model that has been built.
	Built *Build `json:"built,omitempty"`
	// Disproved is the definition of a model whose `incremental` the gate has found wrong.
	Disproved string `json:"disproved,omitempty"`
	// Vacuumed is the last attempt that is past the undo window.
	Vacuumed uint32 `json:"settled,omitempty"`
	// Archived is replaced, and never changed in place.
	Archived map[Month]Archived `json:"archived,omitempty"`
	Transit  *Transit           `json:"transit,omitempty"`
	Adopted  Adopted            `json:"adopted,omitzero"`
	// Removals goes up before rows that an earlier snapshot showed are deleted.
	Removals uint32 `json:"removals,omitempty"`
	// Dropping is set while ClickHouse may still have what the ledger has forgotten.
	Dropping bool `json:"dropping,omitempty"`
	// Shipped is a branch's last bundle, and Received has head office's last from each branch. Neither is changed in place.
	Shipped  *Shipped        `json:"shipped,omitempty"`
	Received map[string]Link `json:"received,omitempty"`
	// Rollups move with the mark, so that KPIs show all of a batch or none.
	Rollups Rollups `json:"rollups,omitempty"`
}

// Overwritten is a file whose rows an attempt has swapped out.
type Overwritten struct {
	Place
	By uint32 `json:"by"`
}

// OverwrittenBy lists the files that the wanted attempts have swapped out.
func (s Snapshot) OverwrittenBy(wanted func(attempt uint32) bool) (places []Place) {
	for _, file := range s.Overwritten {
		if wanted(file.By) {
			places = append(places, file.Place)
		}
	}
	return places
}

// WithSwapped also shows what a `replace` has swapped out.
func (s Snapshot) WithSwapped() Snapshot {
	s.Floor, s.Overwritten = 0, nil
	return s
}

// Schema is what a feed's tables were built to hold.
type Schema struct {
	Fields   []project.Field `json:"fields"`
	Key      []string        `json:"key,omitempty"`
	Time     string          `json:"time,omitempty"`
	Index    []string        `json:"index,omitempty"`
	Timezone string          `json:"timezone"`
	// History is set if a key has a row for each of its versions.
	History bool `json:"history,omitempty"`
	// Model is set if the rows are those of a query.
	Model bool `json:"model,omitempty"`
	// Since is the last attempt before the tables were made. It and those before have no rows in them.
	Since   uint32  `json:"since,omitempty"`
	Rebuild Rebuild `json:"rebuild,omitzero"`
}

// FeedState is a feed's row in the control store.
type FeedState struct {
	Name        string
	Schema      *Schema
	Snapshot    Snapshot
	LastAttempt uint32
	// OpenAttempt is not 0 while an attempt runs, and after one was interrupted.
	OpenAttempt uint32
	Attaching   bool
}

const selectFeeds = `SELECT name, shape, snapshot, last_attempt, open_attempt, attaching FROM feeds `

// Feed returns one feed's state, which is empty until it has been locked.
func (s *Store) Feed(ctx context.Context, name string) (FeedState, error) {
	rows, _ := s.pool.Query(ctx, selectFeeds+`WHERE name = $1`, name)
	state, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[FeedState])
	if errors.Is(err, pgx.ErrNoRows) {
		return FeedState{Name: name}, nil
	}
	return state, err
}

// Feeds returns the state of every feed that has one, all as of one moment.
func (s *Store) Feeds(ctx context.Context) (map[string]FeedState, error) {
	rows, _ := s.pool.Query(ctx, selectFeeds)
	return collectBy(rows, func(state FeedState) string { return state.Name })
}

// ArchivedFeeds is Feeds for just those that have a month in the archive.
func (s *Store) ArchivedFeeds(ctx context.Context) (map[string]FeedState, error) {
	rows, _ := s.pool.Query(ctx, selectFeeds+`WHERE snapshot ? 'archived'`)
	return collectBy(rows, func(state FeedState) string { return state.Name })
}
