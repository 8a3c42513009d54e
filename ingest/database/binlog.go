package database

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"net"
	"strings"
	"time"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/decant-etl/decant/internal/base/message"
)

// binlog follows a MySQL or MariaDB table. A mark is the set of GTIDs that are loaded.
type binlog struct {
	*Source
	flavor string
	// only and ignored are the server's binlog-do-db and binlog-ignore-db.
	only, ignored string
	// parents and hidden are what cascades gives.
	parents []cascade
	hidden  string
	// end has only transactions that the snapshot has too.
	end gomysql.GTIDSet
}

func (b *binlog) scripts(context.Context) (install, remove []string, err error) { return nil, nil, nil }

func (b *binlog) acknowledge(_ context.Context, mark string) (string, error) { return mark, nil }

func (b *binlog) start(ctx context.Context) (mark string, err error) {
	if b.flavor == gomysql.MySQLFlavor {
		// A transaction is added to this set only once readers can see it.
		if mark, err = b.db.value(ctx, "SELECT @@global.gtid_executed"); err == nil {
			err = b.snapshot(ctx)
		}
	} else if err = b.snapshot(ctx); err == nil {
		mark, err = b.snapshotPlace(ctx)
	}
	if err == nil {
		b.end, err = gomysql.ParseGTIDSet(b.flavor, mark)
	}
	return mark, err
}

// snapshotPlace asks MariaDB where in its log the open snapshot stands.
func (b *binlog) snapshotPlace(ctx context.Context) (string, error) {
	rows, err := b.db.texts(ctx, "SHOW SESSION STATUS LIKE 'binlog_snapshot_%'")
	if err != nil {
		return "", err
	}
	place := map[string]string{}
	for _, row := range rows {
		place[strings.ToLower(row[0])] = mysqlText(row[1])
	}
	mark, err := b.db.value(ctx, fmt.Sprintf("SELECT coalesce(binlog_gtid_pos(%s, %s), 'unknown')", place["binlog_snapshot_file"], place["binlog_snapshot_position"]))
	if mark == "unknown" {
		return "", message.Error("capture.binlog_position_unknown")
	}
	return mark, err
}

func (b *binlog) resume(ctx context.Context, mark string) error {
	from, err := gomysql.ParseGTIDSet(b.flavor, mark)
	if err != nil {
		return b.gap("capture.server_changed")
	}
	if _, err := b.start(ctx); err != nil || b.end.Contain(from) {
		return err
	}
	return b.gap("capture.binlog_reset")
}

func (b *binlog) status(ctx context.Context, mark string) (string, error) {
	if err := b.resume(ctx, mark); err != nil {
		return "", err
	}
	_, err := b.changes(ctx, mark) // only reading tells whether the log is still there
	return message.Text("capture.gtid_status", "loaded", mark, "current", b.end), err
}

func (b *binlog) changes(ctx context.Context, mark string) (*changes, error) {
	from, err := gomysql.ParseGTIDSet(b.flavor, mark)
	if err != nil {
		return nil, err
	}
	w := b.newWatch(from.Clone())
	if !from.Contain(b.end) {
		err = b.read(ctx, from, w)
	}
	if refusal, ok := errors.AsType[*gomysql.MyError](err); ok && refusal.Code == gomysql.ER_MASTER_FATAL_ERROR_READING_BINLOG {
		return nil, b.gap("capture.binlog_purged", "reason", refusal.Message)
	} else if err != nil {
		return nil, message.Error("capture.binlog_unreadable", "connection", b.db.name, "cause", b.db.withoutPassword(err))
	}
	if w.whole != "" || w.reached.Contain(b.end) {
		return w.keySet.changes(b.Source, b.end.String(), false), nil
	}
	return w.keySet.changes(b.Source, w.reached.String(), true), nil
}

func (b *binlog) read(ctx context.Context, from gomysql.GTIDSet, w *watch) error {
	config, err := mysqlConfig(b.db)
	if err != nil {
		return err
	}
	syncer := replication.NewBinlogSyncer(replication.BinlogSyncerConfig{
		// The server drops a reader when another of the same number comes.
		ServerID: crc32.ChecksumIEEE([]byte(b.owned)) | 1<<31,
		Flavor:   b.flavor, Host: config.Addr, User: config.User, Password: config.Passwd, TLSConfig: config.TLS,
		Dialer: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, config.Net, config.Addr)
		},
		TimestampStringLocation: b.db.offset, RowsEventDecodeFunc: w.decode, VerifyChecksum: true, DiscardGTIDSet: true,
		HeartbeatPeriod: 100 * time.Millisecond, ReadTimeout: 10 * time.Minute, DisableRetrySync: true,
		EventCacheCount: 64, Logger: slog.New(slog.DiscardHandler),
	})
	defer syncer.Close()
	stream, err := syncer.StartSyncGTID(from)
	for err == nil && !w.done && w.whole == "" {
		var event *replication.BinlogEvent
		if event, err = stream.GetEvent(ctx); err == nil {
			err = w.note(event)
		}
	}
	return err
}
