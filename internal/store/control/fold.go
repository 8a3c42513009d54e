package control

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
)

// foldedAtOnce bounds the batches of one transaction, and so those of a fold.
const foldedAtOnce = 20_000

// selectFoldable lists the final batches from the last that folding has looked at. Those that can be summed have the same likeness, and
// those that must stay have none. A file with a content, a date or a doubt must, and so must whatever did more than add a source's rows.
const selectFoldable = `SELECT b.id, b.attempt, b.started_at, b.counts, files.size, files.details,
		CASE WHEN b.kind = 'load' AND b.mode = 'append' AND b.status = 'published' AND b.released_by = '' AND c.days IS NOT NULL AND files.plain AND cardinality(files.kinds) = 1
			THEN ROW(b.actor, b.feed_version, b.dictionaries, b.fingerprint, b.thinned, b.archived, c.days, files.kinds)::text ELSE '' END
	FROM (SELECT * FROM batches WHERE feed = $1 AND attempt > (SELECT folded_through FROM feeds WHERE name = $1)
			AND attempt <= least($2, (SELECT attempt - 1 FROM batches WHERE feed = $1 AND started_at >= $4 ORDER BY started_at LIMIT 1)) ORDER BY attempt LIMIT $3) AS b
		LEFT JOIN LATERAL (SELECT days FROM changed_days WHERE feed = $1 AND attempt = b.attempt LIMIT 1) AS c ON true,
		LATERAL (SELECT coalesce(sum(size), 0)::bigint AS size, jsonb_agg(details ORDER BY number) AS details,
				bool_and(sha256 = '' AND status = 'published' AND lineage IS NULL AND NOT details ?| ARRAY['doubts', 'delivery']) AS plain,
				array_agg(DISTINCT ROW(details - ARRAY['problems', 'repairs', 'totals', 'unloaded', 'reshaped', 'total_rows'],
					ARRAY(SELECT jsonb_object_keys(details->'totals')))::text) AS kinds
			FROM batch_files WHERE batch = b.id) AS files
	ORDER BY b.attempt`

// dailyAccount sums batches that follow one another on one day.
type dailyAccount struct {
	Fold
	likeness string
	ids      []int64
	starts   []time.Time
	sum      File
}

// Fold gives each day's like batches of a stream, a topic or a table one entry in the ledger. It takes those that started before a moment,
// are past the undo window, and have had their rejects purged. It can be stopped at any point.
func (l *Lock) Fold(ctx context.Context, before time.Time) (err error) {
	for more := true; more && err == nil; {
		if err = ctx.Err(); err == nil {
			err = l.change(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
				more, err = l.foldSome(ctx, tx, before)
				return err
			})
		}
	}
	return err
}

func (l *Lock) foldSome(ctx context.Context, tx pgx.Tx, before time.Time) (more bool, err error) {
	var purged int64
	if err := tx.QueryRow(ctx, `SELECT purged_through FROM feeds WHERE name = $1`, l.State.Name).Scan(&purged); err != nil {
		return false, err
	}
	rows, _ := tx.Query(ctx, selectFoldable, l.State.Name, int64(l.State.Snapshot.Vacuumed), foldedAtOnce, before)
	defer rows.Close()
	var accounts []*dailyAccount
	taken := 0
	for ; rows.Next(); taken++ {
		var b Batch
		var size int64
		var details []Details
		var likeness string
		if err := rows.Scan(&b.ID, &b.Attempt, &b.StartedAt, &b.Counts, &size, &details, &likeness); err != nil {
			return false, err
		} else if b.ID > purged || !b.StartedAt.Before(before) {
			break
		}
		if likeness != "" {
			likeness += b.StartedAt.In(before.Location()).Format(time.DateOnly)
		}
		if n := len(accounts); n == 0 || likeness == "" || likeness != accounts[n-1].likeness || b.Attempt != accounts[n-1].Last+1 {
			accounts = append(accounts, &dailyAccount{Fold: Fold{First: b.Attempt}, likeness: likeness})
		}
		accounts[len(accounts)-1].add(&b, size, details)
	}
	if rows.Close(); rows.Err() != nil || taken == 0 {
		return false, rows.Err()
	}
	// The last day may go on in the next transaction.
	if more = taken == foldedAtOnce; more && len(accounts) > 1 {
		accounts = accounts[:len(accounts)-1]
	}
	var statements pgx.Batch
	for _, account := range accounts {
		if account.First < account.Last {
			account.save(&statements, l.State.Name)
		}
	}
	statements.Queue(`UPDATE feeds SET folded_through = $2 WHERE name = $1`, l.State.Name, accounts[len(accounts)-1].Last)
	return more, tx.SendBatch(ctx, &statements).Close()
}

func (a *dailyAccount) add(b *Batch, size int64, files []Details) {
	a.Last, a.ids, a.starts = b.Attempt, append(a.ids, b.ID), append(a.starts, b.StartedAt)
	a.sum.Counts, a.sum.Size = a.sum.Counts.Plus(b.Counts), a.sum.Size+size
	for _, next := range files {
		sum := a.sum.Details
		next.Problems, next.Repairs = AddProblems(sum.Problems, next.Problems), addRepairs(sum.Repairs, next.Repairs)
		next.Totals, next.Unloaded = addTotals(sum.Totals, next.Totals), addTotals(sum.Unloaded, next.Unloaded)
		next.Reshaped, next.TotalRows = sum.Reshaped+next.Reshaped, sum.TotalRows+next.TotalRows
		a.sum.Details = next
	}
}

// save leaves the last batch and its first file, with the sums. All have changed the same days.
func (a *dailyAccount) save(statements *pgx.Batch, feed string) {
	last := len(a.ids) - 1
	a.sum.Details.Notices = append(a.sum.Details.Notices, message.Text("batch.folded", "count", len(a.ids), "first", a.ids[0]))
	statements.Queue(`DELETE FROM batches WHERE feed = $1 AND attempt >= $2 AND attempt < $3`, feed, a.First, a.Last)
	statements.Queue(`DELETE FROM changed_days WHERE feed = $1 AND attempt >= $2 AND attempt < $3`, feed, a.First, a.Last)
	statements.Queue(`DELETE FROM batch_files WHERE batch = $1 AND number > 0`, a.ids[last])
	statements.Queue(`UPDATE batches SET folded = $2, starts = $3, counts = $4, timings = '[]' WHERE id = $1`, a.ids[last], last, a.starts, a.sum.Counts)
	statements.Queue(`UPDATE batch_files SET size = $2, counts = $3, details = $4 WHERE batch = $1`, a.ids[last], a.sum.Size, a.sum.Counts, a.sum.Details)
}

func addRepairs(sum, more []RepairCount) []RepairCount {
	for _, r := range more {
		if at := slices.IndexFunc(sum, func(q RepairCount) bool { return q.Column == r.Column && q.Repair == r.Repair }); at >= 0 {
			sum[at].Values += r.Values
		} else {
			sum = append(sum, r)
		}
	}
	return sum
}

func addTotals(sum, more map[string]decimal.Decimal) map[string]decimal.Decimal {
	all := map[string]decimal.Decimal{}
	maps.Copy(all, sum)
	for column, total := range more {
		all[column] = all[column].Add(total)
	}
	return all
}
