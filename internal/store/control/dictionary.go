package control

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
)

// Difference is one row that a batch adds, changes or removes. A null is empty text.
type Difference struct {
	Key string `json:"key"`
	// Before is nil for a new row, and After for a removed one.
	Before map[string]string `json:"before"`
	After  map[string]string `json:"after"`
}

// Edit is a person's word on one entry of a dictionary. It stands in place of the source's.
type Edit struct {
	// Hash identifies the entry, however its key was typed.
	Hash    string            `json:"hash"`
	Cells   map[string]string `json:"cells"`
	Removed bool              `json:"removed,omitempty"`
	Actor   string            `json:"actor"`
}

// Revision is one change to a dictionary's entry.
type Revision struct {
	// Version is the dictionary's mark after the change, as the batches that looked it up record it.
	Version uint32
	Batch   int64
	// Event is published, undone or held.
	Event Status
	Actor string
	At    time.Time
	Difference
}

// Revisions are the changes that one attempt makes to a dictionary, or would make if it is held.
type Revisions struct {
	Actor       string
	Differences iter.Seq2[*Difference, error]
}

func (r *Revisions) save(ctx context.Context, tx pgx.Tx, feed string, attempt uint32, batch int64, event Status) error {
	if r == nil {
		return nil
	}
	next, stop := iter.Pull2(r.Differences)
	defer stop()
	columns := []string{"feed", "version", "batch", "event", "actor", "key", "before", "after"}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"revisions"}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		d, err, more := next()
		if err != nil || !more {
			return nil, err
		}
		return []any{feed, attempt, batch, event, r.Actor, d.Key, d.Before, d.After}, nil
	}))
	return err
}

// RevisionFilter narrows a dictionary's history. A zero field does not narrow it.
type RevisionFilter struct {
	Feed string
	// Key is an entry's key, with ", " between its parts. The first parts alone keep all that begin so.
	Key string
	// Batch keeps what one batch did, or would do if it is held.
	Batch int64
	// Last keeps only so many of the newest.
	Last int
}

// Revisions visits changes, oldest first.
func (s *Store) Revisions(ctx context.Context, f RevisionFilter, visit func(*Revision) error) error {
	rows, _ := s.pool.Query(ctx, `SELECT * FROM (
		SELECT version, batch, event, r.actor, at, key, before, after FROM revisions r JOIN batches b ON b.id = batch
		WHERE r.feed = $1 AND ($2 IN ('', key) OR starts_with(key, $2 || ', '))
			AND CASE WHEN $3 = 0 THEN event != 'held' ELSE batch = $3 AND version = b.attempt END
		ORDER BY version DESC, key DESC LIMIT nullif($4, 0)) AS newest ORDER BY version, key`, f.Feed, f.Key, f.Batch, f.Last)
	defer rows.Close()
	for rows.Next() {
		revision, err := pgx.RowToAddrOfStructByPos[Revision](rows)
		if err == nil {
			err = visit(revision)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

// RedactRevisions hides some columns in the feed's history, and the keys if they are masked. Its requests for approval lose their values.
func (l *Lock) RedactRevisions(ctx context.Context, columns []string, keys bool) error {
	const redacted = `(SELECT json_object_agg(key, CASE WHEN key = ANY($2) AND value != '' THEN '***' ELSE value END) FROM json_each_text(%s))`
	if err := l.exec(ctx, forgetValues, l.State.Name); err != nil {
		return err
	}
	return l.exec(ctx, fmt.Sprintf(`UPDATE revisions SET key = CASE WHEN $3 THEN '***' ELSE key END, before = %s, after = %s WHERE feed = $1`,
		fmt.Sprintf(redacted, "nullif(before::text, 'null')::json"), fmt.Sprintf(redacted, "nullif(after::text, 'null')::json")), l.State.Name, columns, keys)
}
