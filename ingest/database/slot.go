package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/decant-etl/decant/internal/base/message"
)

// slot follows a PostgreSQL table by logical replication. A mark is the LSN before which every commit is loaded.
type slot struct {
	*Source
	published bool
	// The snapshot has the transactions before xmax that were not running. None of them commits after end.
	xmax    uint32
	running []uint32
	end     pglogrepl.LSN
}

func (s *slot) scripts(context.Context) (install, remove []string, err error) {
	remove = []string{s.dropSQL(), "DROP PUBLICATION IF EXISTS " + s.owned}
	return append(remove, fmt.Sprintf("CREATE PUBLICATION %s FOR TABLE %s", s.owned, s.db.qualified(s.table))), remove, nil
}

// audit has nothing to find: PostgreSQL logs cascades and TRUNCATE.
func (s *slot) audit(context.Context, *changes, *position) error { return nil }

func (s *slot) row() string {
	return fmt.Sprintf(" FROM pg_replication_slots WHERE slot_name = '%s' AND database = current_database()", s.owned)
}

func (s *slot) dropSQL() string { return "SELECT pg_drop_replication_slot(slot_name)" + s.row() }

// examine comes before any publication is made: publishing a table that has no replica identity would fail the business's own updates.
func (s *slot) examine(ctx context.Context) (string, error) {
	if level, err := s.db.value(ctx, "SELECT current_setting('wal_level')"); err != nil {
		return "", err
	} else if level != "logical" {
		return "", message.Error("capture.wal_level", "connection", s.db.name, "level", level)
	}
	key := joined(s.keyColumns(), ", ", func(c Column) string { return postgresText(c.Name) })
	unfit, err := s.db.value(ctx, fmt.Sprintf(`%s
		SELECT member::regclass FROM family JOIN pg_class c ON c.oid = member
		WHERE relkind != 'p' AND relreplident != 'f' AND NOT ARRAY[%s]::name[] <@ ARRAY(
			SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
			WHERE indrelid = member AND CASE relreplident WHEN 'd' THEN indisprimary AND indimmediate WHEN 'i' THEN indisreplident END)`,
		familySQL(s.table), key))
	if err != nil {
		return "", err
	} else if unfit != "" {
		return "", message.Error("capture.replica_identity", "table", unfit)
	}
	published, err := s.db.value(ctx, fmt.Sprintf(`SELECT pubname FROM pg_publication JOIN pg_publication_rel ON prpubid = pg_publication.oid
		WHERE pubname = '%s' AND prrelid = %s AND pubinsert AND pubupdate AND pubdelete AND pubtruncate`, s.owned, regclass(s.table)))
	s.published = published != ""
	return "", err
}

func (s *slot) replicate(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := postgresConfig(s.db)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["replication"] = "database"
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return nil, message.Error("capture.replication_failed", "connection", s.db.name, "cause", s.db.withoutPassword(err))
	}
	return conn, nil
}

// whenFree waits out the server process of a reader that has just ended, which holds the slot a moment longer.
func whenFree(ctx context.Context, use func() error) error {
	const objectInUse, patience = "55006", 10 * time.Second
	for start := time.Now(); ; {
		err := use()
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != objectInUse || time.Since(start) > patience {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// start makes the slot anew, and reads from the snapshot that the slot exports.
func (s *slot) start(ctx context.Context) (string, error) {
	if err := whenFree(ctx, func() error { return s.db.exec(ctx, s.dropSQL()) }); err != nil {
		return "", err
	}
	install, _, _ := s.scripts(ctx)
	if !s.published {
		if err := s.db.exec(ctx, install...); err != nil {
			return "", message.Error("capture.owner_can_run", "cause", err, "statement", install[len(install)-1])
		}
	}
	conn, err := s.replicate(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	made, err := pglogrepl.CreateReplicationSlot(ctx, conn, s.owned, "pgoutput", pglogrepl.CreateReplicationSlotOptions{SnapshotAction: "EXPORT_SNAPSHOT"})
	if err != nil {
		return "", message.Error("capture.slot_not_created", "slot", s.owned, "cause", err)
	}
	if err := s.snapshot(ctx); err != nil {
		return "", err
	}
	return made.ConsistentPoint, s.db.exec(ctx, "SET TRANSACTION SNAPSHOT "+postgresText(made.SnapshotName))
}

// lag is how much log has been written since the mark, if the slot still has all of that.
func (s *slot) lag(ctx context.Context, mark string) (uint64, error) {
	rows, err := s.db.texts(ctx, fmt.Sprintf("SELECT restart_lsn IS NULL OR to_jsonb(pg_replication_slots) ->> 'wal_status' = 'lost', "+
		"confirmed_flush_lsn > %s, pg_current_wal_flush_lsn() - %[1]s::pg_lsn%s", postgresText(mark), s.row()))
	switch {
	case err != nil:
		return 0, err
	case len(rows) == 0:
		return 0, s.gap("capture.slot_gone", "slot", s.owned)
	case rows[0][0] == "t":
		return 0, s.gap("capture.slot_lost_log", "slot", s.owned)
	case rows[0][1] == "t" || strings.HasPrefix(rows[0][2], "-"):
		return 0, s.gap("capture.slot_replaced", "slot", s.owned)
	case !s.published:
		return 0, s.gap("capture.table_unpublished", "publication", s.owned)
	}
	return strconv.ParseUint(rows[0][2], 10, 64)
}

func (s *slot) status(ctx context.Context, mark string) (string, error) {
	lag, err := s.lag(ctx, mark)
	return message.Text("capture.slot_lag", "slot", s.owned, "lag", humanize.IBytes(lag)), err
}

// notableLag is worth a word at each run, since the server keeps all that log on its disk.
const notableLag = 256 << 20

func (s *slot) resume(ctx context.Context, mark string) error {
	lag, err := s.lag(ctx, mark)
	if err != nil {
		return err
	} else if lag >= notableLag {
		s.notify(message.Text("capture.slot_lag_high", "slot", s.owned, "lag", humanize.IBytes(lag)))
	}
	if err := s.snapshot(ctx); err != nil {
		return err
	}
	rows, err := s.db.texts(ctx, "SELECT txid_current_snapshot(), pg_current_wal_flush_lsn()")
	if err != nil {
		return err
	}
	// The snapshot is spelt xmin:xmax:running,running. The log has only the low half of each number.
	for i, text := range strings.FieldsFunc(rows[0][0], func(r rune) bool { return r == ':' || r == ',' })[1:] {
		xid, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return err
		}
		if i == 0 {
			s.xmax = uint32(xid)
		} else {
			s.running = append(s.running, uint32(xid))
		}
	}
	s.end, err = pglogrepl.ParseLSN(rows[0][1])
	return err
}

func (s *slot) sees(xid uint32) bool {
	return int32(xid-s.xmax) < 0 && !slices.Contains(s.running, xid)
}

func (s *slot) acknowledge(ctx context.Context, mark string) (string, error) {
	return mark, s.db.change(ctx, func(writer *DB) error {
		return whenFree(ctx, func() error {
			return writer.exec(ctx, fmt.Sprintf("SELECT pg_replication_slot_advance(slot_name, %s)%s AND restart_lsn IS NOT NULL AND confirmed_flush_lsn < %[1]s "+
				"AND %[1]s <= pg_current_wal_flush_lsn()", postgresText(mark), s.row()))
		})
	})
}

func (s *slot) changes(ctx context.Context, mark string) (*changes, error) {
	from, err := pglogrepl.ParseLSN(mark)
	d := &decoder{slot: s, key: s.keyColumns(), reached: from, relations: map[uint32][]int{}}
	if err == nil && from < s.end {
		err = whenFree(ctx, func() error { return d.read(ctx, from) })
	}
	if err != nil {
		return nil, message.Error("capture.slot_unreadable", "slot", s.owned, "cause", err)
	}
	return d.keySet.changes(s.Source, d.reached.String(), d.more), nil
}
