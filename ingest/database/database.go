// Package database reads feeds from tables and queries.
//
// Every value leaves the database as its exact text, and is then typed by the same code as a file's cell.
// A trigger or a log only says which keys have changed: their rows are read from the table, in one snapshot.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

const connectTimeout = 20 * time.Second

// DB is one session with a database. It is not for use by several goroutines at once.
type DB struct {
	*dialect
	project *project.Project
	name    string
	address *url.URL
	zone    *time.Location
	// writes is set for the few sessions that may change a database file.
	writes bool

	handle *sql.DB
	conn   *sql.Conn
	// socket is set for a driver that does not always close it.
	socket net.Conn
	// tx is for drivers that commit after each statement unless they began the transaction themselves.
	tx *sql.Tx
	// offset is the session's zone, where the database shows an instant without saying in which.
	offset *time.Location
	// canSend is set where the driver would replace a character that the database's character set lacks.
	canSend func(statement string) bool
}

// Open connects to one of the project's connections.
func Open(ctx context.Context, p *project.Project, name string) (*DB, error) {
	address, err := p.Address(name)
	if err != nil {
		return nil, err
	}
	db := &DB{dialect: dialects[address.Scheme], project: p, name: name, address: address, zone: p.Zone}
	if db.dialect == nil {
		return nil, project.Usage("database.in_connection", "connection", name, "cause", project.UnknownName("noun.kind_of_database", address.Scheme, slices.Sorted(maps.Keys(dialects))))
	}
	return db, db.open(ctx)
}

func (db *DB) open(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			db.Close()
			err = fmt.Errorf("connect to %s: %w", db.name, db.withoutPassword(err))
		}
	}()
	if db.isAccess() {
		return db.prepare(ctx, db)
	}
	if db.handle, err = db.connect(db); err != nil {
		return err
	}
	patience, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if db.dial != nil {
		err = db.dial(patience, db)
	} else {
		db.conn, err = db.handle.Conn(patience)
	}
	if err != nil || db.prepare == nil {
		return err
	}
	return db.prepare(ctx, db)
}

// checkFile is for a database that is a file.
func (db *DB) checkFile() error {
	if _, err := os.Stat(db.address.Path); err != nil {
		return fmt.Errorf("%s: %w", db.address.Path, errors.Unwrap(err))
	}
	return nil
}

// withoutPassword is for the errors of connecting, in which drivers quote the address.
func (db *DB) withoutPassword(err error) error {
	password, _ := db.address.User.Password()
	message := err.Error()
	for _, secret := range []string{password, url.UserPassword("", password).String()[1:], db.address.Query().Get("password")} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	if message == err.Error() {
		return err
	}
	return errors.New(message)
}

// Close ends the session, and with it any snapshot. It can be called again.
func (db *DB) Close() {
	if db.tx != nil {
		_ = db.tx.Rollback()
	}
	if db.conn != nil {
		_ = db.conn.Close()
	}
	if db.handle != nil {
		_ = db.handle.Close()
	}
	if db.socket != nil {
		_ = db.socket.Close()
	}
}

// change runs statements in a session of their own, outside any snapshot.
func (db *DB) change(ctx context.Context, work func(writer *DB) error) error {
	writer := &DB{dialect: db.dialect, project: db.project, name: db.name, address: db.address, zone: db.zone, writes: true}
	if err := writer.open(ctx); err != nil {
		return err
	}
	defer writer.Close()
	return work(writer)
}

func (db *DB) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Version names the database's product and release.
func (db *DB) Version(ctx context.Context) (string, error) {
	if db.isAccess() {
		return db.mdb(ctx, "mdb-ver", db.address.Path)
	}
	return db.value(ctx, db.versionSQL)
}
