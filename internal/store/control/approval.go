package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Effect is what a change would do, as its approver is shown it. It has no masked value in clear.
type Effect struct {
	Summary string `json:"summary"`
	// Batch is the one to be released or undone.
	Batch int64 `json:"batch,omitempty"`
	// Rows are the first of Total. After has only the cells that are to change.
	Rows  []Difference `json:"rows"`
	Total int64        `json:"total"`
	// HasValues is set if Rows have a feed's values, of which the columns in Masked are masked.
	// They are dropped once they are as old as the feed's rejects get, or when another column gets a mask.
	HasValues   bool     `json:"has_values"`
	Masked      []string `json:"masked"`
	FeedVersion string   `json:"feed_version"`
	// Basis is a hash of all rows, and of whatever else must stay as it is until the approval.
	Basis string `json:"basis"`
	// Hidden has the new values that Rows show as stars, by key and column.
	Hidden map[string]map[string]string `json:"-"`
}

// shownRows bounds the rows of an Effect.
const shownRows = 10_000

// Add counts a row, and tells whether it is among those that are shown.
func (e *Effect) Add(row Difference) bool {
	e.Pin(fmt.Sprintf("%q", row))
	if e.Total++; e.Total <= shownRows {
		e.Rows = append(e.Rows, row)
	}
	return e.Total <= shownRows
}

// Pin adds a fact to the basis.
func (e *Effect) Pin(fact string) { e.Basis = fmt.Sprintf("%x", sha256.Sum256([]byte(e.Basis+fact))) }

// ApprovalState is how a request stands.
type ApprovalState string

// The states.
const (
	ApprovalPending   ApprovalState = "pending"
	ApprovalApproved  ApprovalState = "approved"
	ApprovalDeclined  ApprovalState = "declined"
	ApprovalWithdrawn ApprovalState = "withdrawn"
	ApprovalOutdated  ApprovalState = "outdated"
	ApprovalExpired   ApprovalState = "expired"
	ApprovalFailed    ApprovalState = "failed"
)

// Approval is a request for a second person's consent.
type Approval struct {
	ID           int64
	Feed, Action string
	// Scope is the requester's.
	Scope                  map[string][]string
	Effect                 Effect
	RequestedBy            string
	RequestedAt, ExpiresAt time.Time
	State                  ApprovalState
	DecidedBy              string
	DecidedAt              *time.Time
	Note                   string
	Batches                []int64
	HasFile                bool
}

const (
	// present is a request's state as of now. One is outdated as soon as its batch can no longer be released or undone.
	present = `CASE WHEN state != 'pending' THEN state WHEN expires_at <= now() THEN 'expired'
		WHEN action IN ('release', 'undo') AND NOT EXISTS (SELECT FROM batches b WHERE b.id = (effect->>'batch')::bigint
			AND b.status = CASE action WHEN 'release' THEN 'held' ELSE 'published' END) THEN 'outdated' ELSE state END`
	isPending       = `state = 'pending' AND ` + present + ` = 'pending'`
	forgetContent   = `arguments = NULL, file = NULL`
	forgetValues    = `UPDATE approvals SET effect = effect - 'rows' WHERE feed = $1 AND effect->'has_values' = 'true' AND effect ? 'rows'`
	rowKeys         = `jsonb_path_query(effect, '$.rows[*].key')`
	selectApprovals = `SELECT id, feed, action, scope, %s, requested_by, requested_at, expires_at, ` + present + `, decided_by, decided_at, note, batches,
		file IS NOT NULL AND ` + isPending + ` FROM approvals `
)

// NextApproval sets a number aside for a request, so that the audit trail can name it before it is stored.
func (s *Store) NextApproval(ctx context.Context) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT nextval(pg_get_serial_sequence('approvals', 'id'))`).Scan(&id)
	return id, err
}

// AddApproval stores a request with its sealed arguments and file.
func (s *Store) AddApproval(ctx context.Context, a *Approval, arguments, file []byte) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO approvals (id, feed, action, scope, effect, requested_by, expires_at, arguments, file)
		OVERRIDING SYSTEM VALUE VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		a.ID, a.Feed, a.Action, a.Scope, a.Effect.storable(), a.RequestedBy, a.ExpiresAt, arguments, file)
	return err
}

func (e Effect) storable() Effect {
	cells := func(all map[string]string) {
		for name, text := range all {
			all[name] = storable(text)
		}
	}
	for i, row := range e.Rows {
		e.Rows[i].Key = storable(row.Key)
		cells(row.Before)
		cells(row.After)
	}
	e.Summary = storable(e.Summary)
	return e
}

// Approvals lists the requests, newest first, without the rows of their effects.
func (s *Store) Approvals(ctx context.Context) ([]*Approval, error) {
	rows, _ := s.pool.Query(ctx, fmt.Sprintf(selectApprovals, "effect - 'rows'")+`ORDER BY id DESC`)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Approval])
}

// PendingApprovals is Approvals for those that wait for a decision, oldest first.
func (s *Store) PendingApprovals(ctx context.Context) ([]*Approval, error) {
	rows, _ := s.pool.Query(ctx, fmt.Sprintf(selectApprovals, "effect - 'rows'")+`WHERE `+isPending+` ORDER BY id`)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Approval])
}

// PendingOn is PendingApprovals for those on one batch of a feed, or else with a row of this key.
func (s *Store) PendingOn(ctx context.Context, feed string, batch int64, key string) ([]*Approval, error) {
	rows, _ := s.pool.Query(ctx, fmt.Sprintf(selectApprovals, "effect - 'rows'")+`WHERE feed = $1 AND `+isPending+`
		AND ((effect->>'batch')::bigint = $2 OR $2 = 0 AND to_jsonb($3::text) IN (SELECT `+rowKeys+`)) ORDER BY id`, feed, batch, storable(key))
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Approval])
}

// Approval gives nil for an unknown number.
func (s *Store) Approval(ctx context.Context, id int64) (*Approval, error) {
	rows, _ := s.pool.Query(ctx, fmt.Sprintf(selectApprovals, "effect")+`WHERE id = $1`, id)
	a, err := pgx.CollectExactlyOneRow(rows, pgx.RowToAddrOfStructByPos[Approval])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return a, err
}

// ApprovalContent gives what AddApproval was given, and nil once the request is decided.
func (s *Store) ApprovalContent(ctx context.Context, id int64, withFile bool) (arguments, file []byte, err error) {
	err = s.pool.QueryRow(ctx, `SELECT arguments, CASE WHEN $2 THEN file END FROM approvals WHERE id = $1`, id, withFile).Scan(&arguments, &file)
	return arguments, file, err
}

// DecideApproval ends a pending request, and tells whether it was still that. So only one decision counts.
func (s *Store) DecideApproval(ctx context.Context, id int64, state ApprovalState, by, note string) (bool, error) {
	result, err := s.pool.Exec(ctx, `UPDATE approvals SET state = $2, decided_by = $3, decided_at = now(), note = $4, `+forgetContent+`
		WHERE id = $1 AND `+isPending, id, state, by, storable(note))
	return result.RowsAffected() == 1, err
}

// ExpireApprovals forgets the content of the requests that have ended without a decision.
func (s *Store) ExpireApprovals(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `UPDATE approvals SET state = `+present+`, `+forgetContent+` WHERE state = 'pending' AND `+present+` != 'pending'`)
	return err
}

// FinishApproval records what became of an approved change.
func (s *Store) FinishApproval(ctx context.Context, id int64, state ApprovalState, batches []int64) error {
	_, err := s.pool.Exec(ctx, `UPDATE approvals SET state = $2, batches = $3 WHERE id = $1`, id, state, append([]int64{}, batches...))
	return err
}

// OutdateOverlapping ends the pending requests that would change a reject, an entry or a file which this one has changed.
// The row of a check is its rule, which may be applied to several periods.
func (s *Store) OutdateOverlapping(ctx context.Context, id int64) error {
	_, err := s.pool.Exec(ctx, `WITH made AS (SELECT feed, effect->'batch' AS batch, `+rowKeys+` AS key FROM approvals WHERE id = $1 AND action != 'check')
		UPDATE approvals SET state = 'outdated', decided_at = now(), `+forgetContent+` WHERE state = 'pending' AND expires_at > now() AND EXISTS (
			SELECT `+rowKeys+` INTERSECT SELECT key FROM made WHERE made.feed = approvals.feed AND batch IS NOT DISTINCT FROM effect->'batch')`, id)
	return err
}

// PurgeApprovalValues drops the values of a feed's requests that have ended, and were made before a moment.
func (s *Store) PurgeApprovalValues(ctx context.Context, feed string, moment time.Time) error {
	_, err := s.pool.Exec(ctx, forgetValues+` AND requested_at <= $2 AND NOT (`+isPending+`)`, feed, moment)
	return err
}
