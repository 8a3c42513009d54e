package control

import (
	"context"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// nameLike gives the name in a table that differs from this one in case and width at most, if there is one.
// No other can be added until the transaction ends. PostgreSQL's own folding would depend on its locale.
func nameLike(ctx context.Context, tx pgx.Tx, table, name string) (string, error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext(current_schema() || ' names of ' || $1))`, table); err != nil {
		return "", err
	}
	rows, _ := tx.Query(ctx, `SELECT name FROM `+pgx.Identifier{table}.Sanitize())
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, taken := range names {
		if Folded(taken) == Folded(name) {
			return taken, err
		}
	}
	return "", err
}

// Folded is the same for names that differ only in case and width.
func Folded(name string) string { return cases.Fold().String(norm.NFKC.String(name)) }
