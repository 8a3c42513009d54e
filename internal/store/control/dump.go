package control

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/base/message"
)

// Contents describes a copy of the whole store.
type Contents struct {
	// Version is the schema's.
	Version uint `json:"version"`
	// Tables come after those that they refer to.
	Tables    []Table          `json:"tables"`
	Sequences map[string]int64 `json:"sequences"`
}

// Table is one table of a copy.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
	// Key has the quoted columns of its primary key, if it has one.
	Key []string `json:"-"`
}

func (t Table) quoted() string { return pgx.Identifier{t.Name}.Sanitize() }

func (t Table) withColumns() string { return fmt.Sprintf("%s (%s)", t.quoted(), t.columnList()) }

func (t Table) columnList() string {
	columns := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = pgx.Identifier{column}.Sanitize()
	}
	return strings.Join(columns, ", ")
}

// Transfer is a transaction in which the whole store is copied out or in. It must be closed.
type Transfer struct {
	Contents
	tx pgx.Tx
}

// Close gives up whatever was not committed.
func (t *Transfer) Close(ctx context.Context) { _ = t.tx.Rollback(context.WithoutCancel(ctx)) }

func (s *Store) transfer(ctx context.Context, level pgx.TxIsoLevel, begin func(*Transfer) error) (*Transfer, error) {
	version, err := s.SchemaVersion(ctx)
	if err != nil {
		return nil, err
	}
	t := &Transfer{Contents: Contents{Version: version, Sequences: map[string]int64{}}}
	if t.tx, err = s.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: level}); err != nil {
		return nil, err
	}
	// The migrations make a table after those that it refers to, but oids may wrap, so the order is worked out.
	rows, _ := t.tx.Query(ctx, `WITH RECURSIVE chains AS (
			SELECT c.oid, ARRAY[c.oid] AS path FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE n.nspname = $1 AND c.relkind = 'r' AND c.relpersistence = 'p' AND c.relname != 'schema_migrations'
			UNION ALL SELECT k.conrelid, path || k.conrelid FROM chains JOIN pg_constraint k ON k.confrelid = chains.oid WHERE k.conrelid != ALL(path))
		SELECT c.relname::text, ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum), 0,
			ARRAY(SELECT quote_ident(attname) FROM pg_constraint k, unnest(k.conkey) WITH ORDINALITY AS u(number, place), pg_attribute
				WHERE k.conrelid = c.oid AND k.contype = 'p' AND attrelid = c.oid AND attnum = number ORDER BY place)
		FROM chains JOIN pg_class c USING (oid) GROUP BY c.oid, c.relname ORDER BY max(cardinality(path)), 1`, s.Schema)
	if t.Tables, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Table]); err == nil {
		_, err = t.tx.Exec(ctx, `SET LOCAL DateStyle = ISO; SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`)
	}
	if err == nil {
		err = begin(t)
	}
	if err != nil {
		t.Close(ctx)
		return nil, err
	}
	return t, nil
}

// Dump begins a copy of the store as it is now. Later changes are neither held up nor seen.
func (s *Store) Dump(ctx context.Context) (*Transfer, error) {
	return s.transfer(ctx, pgx.RepeatableRead, func(t *Transfer) error {
		for i, table := range t.Tables {
			if err := t.tx.QueryRow(ctx, `SELECT count(*) FROM `+table.quoted()).Scan(&t.Tables[i].Rows); err != nil {
				return err
			}
		}
		var name string
		var last int64
		rows, _ := t.tx.Query(ctx, `SELECT sequencename::text, last_value FROM pg_sequences WHERE schemaname = $1 AND last_value IS NOT NULL`, s.Schema)
		_, err := pgx.ForEachRow(rows, []any{&name, &last}, func() error {
			t.Sequences[name] = last
			return nil
		})
		return err
	})
}

// CopyOut writes a table in COPY's text format, one whole row with each write. Rows come in the order of their key, so that two copies differ little.
func (t *Transfer) CopyOut(ctx context.Context, table Table, to io.Writer) error {
	query := fmt.Sprintf("SELECT %s FROM %s", table.columnList(), table.quoted())
	if len(table.Key) > 0 {
		query += " ORDER BY " + strings.Join(table.Key, ", ")
	}
	_, err := t.tx.Conn().PgConn().CopyTo(ctx, to, "COPY ("+query+") TO STDOUT")
	return err
}

// ErrNotEmpty means that a restore would overwrite something.
var ErrNotEmpty = message.Error("store.not_empty")

// Refill empties a store that has no batch and no archive, to take a copy. Other processes wait until the Transfer ends.
func (s *Store) Refill(ctx context.Context, from Contents) (*Transfer, error) {
	return s.transfer(ctx, pgx.ReadCommitted, func(t *Transfer) error {
		if from.Version > t.Version {
			return message.Error("store.backup_too_new")
		}
		var names []string
		for _, table := range t.Tables {
			names = append(names, table.quoted())
		}
		// The first look spares a store in use the lock, and the second is the one that counts.
		tables := strings.Join(names, ", ")
		empty := "ALTER TABLE audit DISABLE TRIGGER append_only; TRUNCATE " + tables + "; ALTER TABLE audit ENABLE TRIGGER append_only"
		for _, statement := range []string{"LOCK TABLE " + tables, empty} {
			var used bool
			if err := t.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM batches) OR EXISTS (SELECT FROM archive_files)`).Scan(&used); err != nil {
				return err
			} else if used {
				return ErrNotEmpty
			}
			if _, err := t.tx.Exec(ctx, statement); err != nil {
				return err
			}
		}
		t.Contents = from
		if from.Version < tokenMakersFormat {
			_, err := t.tx.Exec(ctx, "DROP INDEX tokens_by_name") // until Commit has made the names unique
			return err
		}
		return nil
	})
}

// CopyIn adds whole rows that CopyOut wrote.
func (t *Transfer) CopyIn(ctx context.Context, table Table, from io.Reader) error {
	_, err := t.tx.Conn().PgConn().CopyFrom(ctx, from, "COPY "+table.withColumns()+" FROM STDIN")
	return err
}

// Commit ends a Refill, if every table has all its rows.
func (t *Transfer) Commit(ctx context.Context) error {
	if err := t.complete(ctx); err != nil {
		return err
	}
	return t.tx.Commit(ctx)
}

func (t *Transfer) complete(ctx context.Context) error {
	for _, table := range t.Tables {
		var rows int64
		if err := t.tx.QueryRow(ctx, `SELECT count(*) FROM `+table.quoted()).Scan(&rows); err != nil {
			return err
		} else if rows != table.Rows {
			return message.Error("store.table_incomplete", "table", table.Name, "rows", rows, "expected", table.Rows)
		}
	}
	for name, last := range t.Sequences {
		if _, err := t.tx.Exec(ctx, `SELECT setval($1::text::regclass, $2)`, pgx.Identifier{name}.Sanitize(), last); err != nil {
			return err
		}
	}
	if t.Version < tokenMakersFormat {
		return migrateTokens(ctx, t.tx)
	}
	return nil
}
