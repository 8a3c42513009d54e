package database

import (
	"context"
	"errors"
	"slices"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-sql-driver/mysql"

	"github.com/decant-etl/decant/internal/base/message"
)

// examine takes the server's start for the installation: only a restart changes what it logs, and in between it may have logged less.
func (b *binlog) examine(ctx context.Context) (started string, err error) {
	if err := b.checkSettings(ctx); err != nil {
		return "", err
	}
	if b.table.View {
		return "", b.fault("source.table", "capture.view_has_no_log")
	}
	if b.parents, b.hidden, err = b.cascades(ctx); err != nil {
		return "", err
	}
	if err := b.checkFilter(ctx); err != nil {
		return "", err
	}
	schema := "performance_schema"
	if b.flavor == gomysql.MariaDBFlavor {
		schema = "information_schema"
	}
	// Both figures count to the start of the statement, so the difference does not waver.
	return b.db.value(ctx, "SELECT unix_timestamp() - variable_value FROM "+schema+".global_status WHERE variable_name = 'Uptime'")
}

func (b *binlog) checkSettings(ctx context.Context) error {
	settings := map[string]string{}
	for _, query := range []string{
		"SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'log_bin', 'binlog_format', 'gtid_mode', 'log_slave_updates')",
		"SHOW GLOBAL STATUS LIKE 'Slaves_running'",
	} {
		rows, err := b.db.texts(ctx, query)
		if err != nil {
			return err
		}
		for _, row := range rows {
			settings[row[0]] = row[1]
		}
	}
	needs := [][2]string{{"log_bin", "ON"}, {"binlog_format", "ROW"}}
	b.flavor = gomysql.MariaDBFlavor
	if !strings.Contains(settings["version"], "MariaDB") {
		b.flavor, needs = gomysql.MySQLFlavor, append(needs, [2]string{"gtid_mode", "ON"})
	} else if settings["Slaves_running"] != "0" {
		// MySQL calls what a replica has not logged purged, which is a gap. MariaDB says nothing.
		needs = append(needs, [2]string{"log_slave_updates", "ON"})
	}
	for _, need := range needs {
		if settings[need[0]] != need[1] {
			return message.Error("capture.setting_required", "setting", need[0], "required", need[1], "connection", b.db.name, "actual", settings[need[0]])
		}
	}
	return nil
}

// checkFilter demands that the server logs the databases of the table and of its parents.
func (b *binlog) checkFilter(ctx context.Context) error {
	const syntaxError = 1064
	rows, err := b.db.texts(ctx, "SHOW MASTER STATUS")
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == syntaxError { // its name since MySQL 8.4
		rows, err = b.db.texts(ctx, "SHOW BINARY LOG STATUS")
	}
	if err != nil {
		return message.Error("capture.logged_databases_unknown", "connection", b.db.name, "cause", err)
	}
	b.only, b.ignored = rows[0][2], rows[0][3]
	schemas := []string{b.table.schema}
	for _, c := range b.parents {
		schemas = append(schemas, c.parent.schema)
	}
	for _, schema := range schemas {
		setting := ""
		switch {
		case b.only != "" && !slices.Contains(strings.Split(b.only, ","), schema):
			setting = "binlog-do-db = " + b.only
		case b.only == "" && slices.Contains(strings.Split(b.ignored, ","), schema):
			setting = "binlog-ignore-db = " + b.ignored
		default:
			continue
		}
		return message.Error("capture.database_not_logged", "database", schema, "connection", b.db.name, "setting", setting)
	}
	return nil
}

// audit is for a server that logs only some databases. It files a TRUNCATE under the session's database, not the table's.
func (b *binlog) audit(ctx context.Context, found *changes, at *position) error {
	if b.only+b.ignored == "" {
		return nil
	}
	// Two options that each name a database look the same as one that names "a,b", and so logs neither.
	if at.Logged = at.Logged || len(found.conditions) > 0; !at.Logged && strings.Contains(b.only, ",") {
		found.giveUp(message.Text("capture.database_filter_unclear", "databases", b.only))
	}
	if found.more {
		found.giveUp(message.Text("capture.truncate_may_be_hidden"))
		found.mark, found.more = b.end.String(), false
	}
	return b.auditTruncation(ctx, found, at)
}
