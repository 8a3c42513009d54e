package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// ReportRun is a report's record of one business date.
type ReportRun struct {
	Report, Day, ForEach string
	// LastDay is the last that any section reads.
	LastDay string
	// Marks has where each feed stood before the figures were read, and Masks identifies the masks of that time.
	Marks map[string]InputMark
	Masks string
	// Owed is set while somebody is still to get a copy.
	Owed bool
	// Failure is why the last try to send has failed, if it has.
	Failure         string
	MadeAt, TriedAt time.Time
	// Sent tells whether any copy has gone out, and Corrected whether a later revision of one has.
	Sent, Corrected bool
}

// ReportCopy is one revision of one organisation's copy.
type ReportCopy struct {
	Day, Organisation string
	// Members are the values whose rows it has.
	Members    []string
	Revision   int
	MadeAt     time.Time
	Incomplete bool
	// Figures are nil where they were not asked for, or are gone.
	Figures []ReportTable
	SentTo  []string
}

// ReportTable has a section's cells as text. Null is empty.
type ReportTable struct {
	Name    string     `json:"name"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// ReportRuns lists a report's, oldest first.
func (s *Store) ReportRuns(ctx context.Context, report string) ([]*ReportRun, error) {
	rows, _ := s.pool.Query(ctx, `SELECT report, day, for_each, last_day, marks, masks, owed, failure, made_at, tried_at,
		EXISTS (SELECT FROM report_copies c WHERE (c.report, c.day) = (r.report, r.day) AND sent_to != '{}'),
		EXISTS (SELECT FROM report_copies c WHERE (c.report, c.day) = (r.report, r.day) AND sent_to != '{}' AND revision > 1)
		FROM report_runs r WHERE report = $1 ORDER BY day`, report)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[ReportRun])
}

// ReportCopies lists those of a run, by organisation and revision.
func (s *Store) ReportCopies(ctx context.Context, run *ReportRun, withFigures bool) ([]*ReportCopy, error) {
	rows, _ := s.pool.Query(ctx, `SELECT day, organisation, members, revision, made_at, incomplete, CASE WHEN $3 THEN figures END, sent_to
		FROM report_copies WHERE (report, day) = (SELECT report, day FROM report_runs WHERE (report, day, for_each) = ($1, $2, $4))
		ORDER BY organisation COLLATE "C", revision`, run.Report, run.Day, withFigures, run.ForEach)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[ReportCopy])
}

// SaveReport records a run, in place of one that was split by another column, and each of these copies as its organisation's latest. One that has been sent stays as it was sent.
func (s *Store) SaveReport(ctx context.Context, run *ReportRun, copies []*ReportCopy) error {
	var statements pgx.Batch
	statements.Queue(`DELETE FROM report_runs WHERE (report, day) = ($1, $2) AND for_each != $3`, run.Report, run.Day, run.ForEach)
	statements.Queue(`INSERT INTO report_runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (report, day)
		DO UPDATE SET last_day = $4, marks = $5, masks = $6, owed = $7, failure = $8, tried_at = $10`,
		run.Report, run.Day, run.ForEach, run.LastDay, run.Marks, run.Masks, run.Owed, storable(run.Failure), run.MadeAt, run.TriedAt)
	for _, c := range copies {
		statements.Queue(`DELETE FROM report_copies WHERE (report, day, organisation) = ($1, $2, $3) AND sent_to = '{}'`, run.Report, run.Day, c.Organisation)
		statements.Queue(`INSERT INTO report_copies VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (report, day, organisation, revision)
			DO UPDATE SET figures = coalesce(report_copies.figures, $8)`, run.Report, run.Day, c.Organisation, c.Members, c.Revision, c.MadeAt, c.Incomplete, c.Figures)
	}
	return s.pool.SendBatch(ctx, &statements).Close()
}

// ReportSent records that a copy has reached a recipient.
func (s *Store) ReportSent(ctx context.Context, report string, c *ReportCopy, recipient string) error {
	_, err := s.pool.Exec(context.WithoutCancel(ctx), `UPDATE report_copies SET sent_to = array_append(array_remove(sent_to, $5), $5)
		WHERE (report, day, organisation, revision) = ($1, $2, $3, $4)`, report, c.Day, c.Organisation, c.Revision, recipient)
	return err
}

// KeptReport says which of a report's runs are still wanted.
type KeptReport struct {
	Name, Masks string
	Since       time.Time
}

// ExpireReports deletes the runs that are too old, and the figures that were read under other masks.
// The runs of a report that is not listed lose their figures, and go at the given time.
func (s *Store) ExpireReports(ctx context.Context, kept []KeptReport, othersSince time.Time) error {
	var statements pgx.Batch
	names := []string{}
	for _, k := range kept {
		names = append(names, k.Name)
		statements.Queue(`DELETE FROM report_runs WHERE report = $1 AND made_at < $2`, k.Name, k.Since)
		statements.Queue(`UPDATE report_copies SET figures = NULL WHERE figures IS NOT NULL AND report = $1
			AND day IN (SELECT day FROM report_runs WHERE report = $1 AND masks != $2)`, k.Name, k.Masks)
	}
	statements.Queue(`DELETE FROM report_runs WHERE report != ALL($1) AND made_at < $2`, names, othersSince)
	statements.Queue(`UPDATE report_copies SET figures = NULL WHERE figures IS NOT NULL AND report != ALL($1)`, names)
	return s.pool.SendBatch(ctx, &statements).Close()
}
