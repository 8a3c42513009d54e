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
	// HasValues is set if Rows have a feed's values, masked as under FeedVersion. They are dropped when the request ends,
	// since neither retention nor a later mask would reach them here.
	HasValues   bool   `json:"has_values"`
	FeedVersion string `json:"feed_version"`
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
	isPending       = `state = 'pending' AND expires_at > now()`
	forgetContent   = `arguments = NULL, file = NULL, effect = CASE WHEN effect->'has_values' = 'true' THEN effect - 'rows' ELSE effect END`
	selectApprovals = `SELECT id, feed, action, scope, %s, requested_by, requested_at, expires_at,
		CASE WHEN state = 'pending' AND expires_at <= now() THEN 'expired' ELSE state END, decided_by, decided_at, note, batches,
		file IS NOT NULL AND ` + isPending + ` FROM approvals `
)

// AddApproval stores a request with its sealed arguments and file, and gives its number.
func (s *Store) AddApproval(ctx context.Context, a *Approval, arguments, file []byte) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `INSERT INTO approvals (feed, action, scope, effect, requested_by, expires_at, arguments, file)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`,
		a.Feed, a.Action, a.Scope, a.Effect.storable(), a.RequestedBy, a.ExpiresAt, arguments, file).Scan(&id)
	return id, err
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

// ExpireApprovals forgets the content of the requests that nobody has decided in time.
func (s *Store) ExpireApprovals(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `UPDATE approvals SET state = 'expired', `+forgetContent+` WHERE state = 'pending' AND expires_at <= now()`)
	return err
}

// FinishApproval records what became of an approved change.
func (s *Store) FinishApproval(ctx context.Context, id int64, state ApprovalState, batches []int64) error {
	_, err := s.pool.Exec(ctx, `UPDATE approvals SET state = $2, batches = $3 WHERE id = $1`, id, state, append([]int64{}, batches...))
	return err
}
