package control

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
)

// insertMethod adds a row only when the digest changes. The entries that a person has edited in dictionaries with fixed entries are a part of it.
const insertMethod = `INSERT INTO feed_methods SELECT $1, $2, digest FROM (
		SELECT $3::text || coalesce(left(md5(string_agg(edits::text, '' ORDER BY name)), 12), '') AS digest FROM unnest($4::text[]) AS name,
			LATERAL (SELECT edits FROM batches WHERE feed = name AND kind = 'load' AND status = 'published' ORDER BY attempt DESC LIMIT 1) AS last
		WHERE edits->0 IS NOT NULL) AS now
	WHERE digest IS DISTINCT FROM (SELECT digest FROM feed_methods WHERE feed = $1 ORDER BY attempt DESC LIMIT 1)`

func saveMethod(ctx context.Context, tx pgx.Tx, feed *project.Feed, attempt uint32) error {
	_, err := tx.Exec(ctx, insertMethod, feed.Name, int64(attempt), method.OfFeed(feed), method.FixedDictionaries(feed))
	return err
}

// Method is how a feed's rows are computed from an attempt on.
type Method struct {
	Attempt uint32
	Digest  string
}

// Methods lists a feed's in order. The attempts before the first were made by a release that recorded none.
func (s *Store) Methods(ctx context.Context, feed string) ([]Method, error) {
	rows, _ := s.pool.Query(ctx, `SELECT attempt, digest FROM feed_methods WHERE feed = $1 ORDER BY attempt`, feed)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Method])
}

// Days are those from one to another, both included and written as 2024-03-05.
type Days struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// AllDays has every day that a row can have.
var AllDays = Days{"0000-01-01", "9999-12-31"}

// Within is the part that lies in other days. It is false if there is none.
func (d Days) Within(other Days) (Days, bool) {
	d = Days{max(d.From, other.From), min(d.To, other.To)}
	return d, d.From <= d.To
}

// DaysComputed are days whose rows were all made by the same methods.
type DaysComputed struct {
	Days
	Digests []string `json:"digests"`
}

// ReprocessedFingerprint marks a batch that takes all rows of some days through the feed's steps again.
func ReprocessedFingerprint(from, to time.Time) string {
	return from.Format(time.DateOnly) + "/" + to.Format(time.DateOnly)
}

// Reprocessing is such a batch.
type Reprocessing struct {
	Attempt uint32
	Days
}

// Reprocessings lists a feed's published ones, in order.
func (s *Store) Reprocessings(ctx context.Context, feed string) ([]Reprocessing, error) {
	rows, _ := s.pool.Query(ctx, `SELECT attempt, fingerprint FROM batches
		WHERE feed = $1 AND kind = 'reprocess' AND status = 'published' AND fingerprint LIKE '%/%' ORDER BY attempt`, feed)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Reprocessing, err error) {
		err = row.Scan(&r.Attempt, &r.From)
		r.From, r.To, _ = strings.Cut(r.From, "/")
		return r, err
	})
}
