package control

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// File is one input of a batch.
type File struct {
	Batch   int64
	Attempt uint32
	Number  uint32
	Name    string
	SHA256  string
	Size    int64
	// Stamp changes whenever a file of this machine is written to.
	Stamp   string
	Status  Status
	Counts  Counts
	Details Details
	// Lineage is nil for an input that came from the source.
	Lineage *Lineage
}

// Place is what the file's rows carry.
func (f *File) Place() Place { return Place{f.Attempt, f.Number} }

// Details explain a file's counts.
type Details struct {
	Problems []ProblemCount `json:"problems,omitempty"`
	Repairs  []RepairCount  `json:"repairs,omitempty"`
	Notices  []string       `json:"notices,omitempty"`
	// Totals are the reader's sums of each int and decimal column, over every value that it could read.
	Totals map[string]decimal.Decimal `json:"totals,omitempty"`
	// Unloaded is the part of Totals in the rows that did not go to DW, summed in ODS.
	Unloaded map[string]decimal.Decimal `json:"unloaded,omitempty"`
	// Reshaped counts the rows that a pivot or an unpivot made the file's records of.
	Reshaped int64 `json:"reshaped,omitempty"`
	// TotalRows counts the records that are totals of others.
	TotalRows int64 `json:"total_rows,omitempty"`
	// Currencies has the one that each column's marks name, where it declares none.
	Currencies []Currency `json:"currencies,omitempty"`
	// Offsets has the columns in which times came with an offset from UTC, and tells whether all did.
	Offsets map[string]bool `json:"offsets,omitempty"`
	// Doubts are the reader's reasons to hold the file.
	Doubts []Doubt `json:"doubts,omitempty"`
	// CommaAmbiguous is kept so that a replay reads "1,234" as the load did.
	CommaAmbiguous bool     `json:"comma_ambiguous,omitempty"`
	Delivery       Delivery `json:"delivery,omitzero"`
	// Copies is what DW has gained beside the counts: rows that were brought back, and versions that were split, less those that were joined.
	Copies int64 `json:"copies,omitempty"`
	// Crossed is set if some of its keys were known under other captures too.
	Crossed bool `json:"crossed,omitempty"`
}

// Currency is that of a column's amounts.
type Currency struct {
	Column string `json:"column"`
	Code   string `json:"code"`
}

// LastCurrencies gives those of the feed's last published file that has any.
func (s *Store) LastCurrencies(ctx context.Context, feed string) (last []Currency, err error) {
	err = s.pool.QueryRow(ctx, `SELECT details->'currencies' FROM batch_files
		WHERE feed = $1 AND status = 'published' AND details->'currencies' IS NOT NULL ORDER BY batch DESC, number DESC LIMIT 1`, feed).Scan(&last)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return last, err
}

// Doubt is a sign that a file is not whole, or means something else than it would load as.
type Doubt struct {
	Reason string `json:"reason"`
	// Row is that of the total which raised it, or 0. The doubt falls if the feed's filter takes that row.
	Row uint64 `json:"row,omitempty"`
}

// ProblemCount is how many rows of a class had one problem.
type ProblemCount struct {
	Class  string `json:"class"`
	Column string `json:"column"`
	Rule   string `json:"rule"`
	// Message and Line are those of the first such row.
	Message string `json:"message"`
	Line    int64  `json:"line"`
	Rows    int64  `json:"rows"`
}

// RepairCount is how many values of a column were repaired in one way.
type RepairCount struct {
	Column string `json:"column"`
	Repair string `json:"repair"`
	Values int64  `json:"values"`
}

const selectFiles = `SELECT f.batch, b.attempt, f.number, f.name, f.sha256, f.size, f.stamp, f.status, f.counts, f.details, f.lineage
	FROM batch_files f JOIN batches b ON b.id = f.batch `

// KnownFiles lists, oldest first, what the feed has taken under these names or with these contents.
// Of their details, only the delivery is there.
// A file that was set aside does not count once a person has loaded it again, and that try is to be made anew.
func (s *Store) KnownFiles(ctx context.Context, feed string, names, contents []string) ([]*File, error) {
	rows, _ := s.pool.Query(ctx, `SELECT f.batch, b.attempt, f.number, f.name, f.sha256, f.size, f.stamp, f.status, f.counts,
			jsonb_build_object('delivery', f.details->'delivery'), f.lineage
		FROM batch_files f JOIN batches b ON b.id = f.batch
		WHERE f.feed = $1 AND (f.name = ANY($2) OR f.sha256 = ANY($3)) AND f.status NOT IN ('running', 'failed', 'superseded')
			AND b.kind = 'load' AND NOT (f.status IN ('undone', 'discarded') AND f.sha256 != '' AND EXISTS (
				SELECT FROM batch_files again WHERE again.feed = $1 AND again.sha256 = f.sha256 AND again.batch > f.batch AND again.status = 'superseded'
					AND again.details->'delivery'->'captures' IS NOT DISTINCT FROM f.details->'delivery'->'captures'))
		ORDER BY b.attempt, f.number`, pgx.QueryExecModeExec, feed, names, contents)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
}

// saveFiles replaces the batch's entries in the register.
func saveFiles(ctx context.Context, tx pgx.Tx, b *Batch) error {
	if _, err := tx.Exec(ctx, `DELETE FROM batch_files WHERE batch = $1`, b.ID); err != nil {
		return err
	}
	columns := []string{"batch", "number", "feed", "name", "sha256", "size", "stamp", "status", "counts", "details", "lineage"}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"batch_files"}, columns, pgx.CopyFromSlice(len(b.Files), func(i int) ([]any, error) {
		f := b.Files[i]
		f.Batch, f.Attempt, f.Number, f.Status = b.ID, b.Attempt, uint32(i), b.Status
		return []any{f.Batch, f.Number, b.Feed, f.Name, f.SHA256, f.Size, f.Stamp, f.Status, f.Counts, f.Details, f.Lineage}, nil
	}))
	return err
}

// StandingFiles lists the files whose rows went into a feed from an attempt on, and were not undone.
func (s *Store) StandingFiles(ctx context.Context, feed string, firstAttempt uint32) ([]*File, error) {
	rows, _ := s.pool.Query(ctx, selectFiles+`WHERE f.feed = $1 AND b.attempt >= $2 AND f.status IN ('published', 'withdrawn')
		ORDER BY b.attempt, f.number`, feed, firstAttempt)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
}

// AddProblems adds one file's counts to those of others, and keeps the commonest first.
func AddProblems(sum, more []ProblemCount) []ProblemCount {
	for _, p := range more {
		if at := slices.IndexFunc(sum, func(q ProblemCount) bool { return q.Class == p.Class && q.Column == p.Column && q.Rule == p.Rule }); at >= 0 {
			sum[at].Rows += p.Rows
		} else {
			sum = append(sum, p)
		}
	}
	slices.SortStableFunc(sum, func(a, b ProblemCount) int { return cmp.Compare(b.Rows, a.Rows) })
	return sum
}
