package database

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

// visitor takes one row as text, with nil for null. The cells are only good until it returns.
type visitor func(cells [][]byte) error

// The spellings of a time, without and with a zone.
const (
	wallClock = "2006-01-02 15:04:05.999999999"
	instant   = wallClock + "-07:00"
)

// each streams a query's rows. Columns describes the first of its cells, as far as that matters.
func (db *DB) each(ctx context.Context, query string, columns []Column, visit visitor) error {
	if db.stream != nil {
		return db.stream(ctx, db, query, visit)
	}
	rows, err := db.rows(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	scanners, targets, cells := make([]cell, len(names)), make([]any, len(names)), make([][]byte, len(names))
	for i := range scanners {
		scanners[i], targets[i] = (cell{offset: db.offset, buffer: []byte{}, into: &cells[i]}), &scanners[i]
		if i < len(columns) {
			scanners[i].typeClass = columns[i].typeClass
		}
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (db *DB) rows(ctx context.Context, query string) (*sql.Rows, error) {
	if db.canSend != nil && !db.canSend(query) {
		return nil, message.Error("database.character_unknown")
	}
	return db.conn.QueryContext(ctx, query)
}

// texts returns a short result whole, with null as empty text.
func (db *DB) texts(ctx context.Context, query string, columns ...Column) (rows [][]string, err error) {
	err = db.each(ctx, query, columns, func(cells [][]byte) error {
		rows = append(rows, stringsOf(cells))
		return nil
	})
	return rows, err
}

func stringsOf(cells [][]byte) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = string(cell)
	}
	return row
}

// value is the first cell of a query, or empty if it has no row.
func (db *DB) value(ctx context.Context, query string, columns ...Column) (string, error) {
	rows, err := db.texts(ctx, query, columns...)
	if len(rows) == 0 {
		return "", err
	}
	return rows[0][0], err
}

// cell turns whatever a driver gives into text.
type cell struct {
	typeClass
	offset *time.Location
	buffer []byte
	into   *[]byte
}

// Scan implements sql.Scanner.
func (c *cell) Scan(value any) error {
	text := c.buffer[:0]
	switch value := value.(type) {
	case nil:
		*c.into = nil
		return nil
	case []byte:
		if c.binary {
			text = hex.AppendEncode(text, value)
		} else {
			text = append(text, value...)
		}
	case string:
		text = append(text, value...)
	case int64:
		text = strconv.AppendInt(text, value, 10)
	case float64:
		if c.single {
			text = strconv.AppendFloat(text, value, 'f', -1, 32)
		} else {
			text = strconv.AppendFloat(text, value, 'f', -1, 64)
		}
	case time.Time:
		text = value.AppendFormat(text, c.layout())
	default:
		text = fmt.Append(text, value)
	}
	// A zero date is no instant, and keeps the spelling by which `nulls` knows it.
	if c.zoned && c.offset != nil && !strings.HasPrefix(string(text), "0000") {
		text = time.Time{}.In(c.offset).AppendFormat(text, "-07:00")
	}
	c.buffer, *c.into = text, text
	return nil
}

// parseTime reads a date, or a time as databases spell it. One without an offset is taken in the zone.
func parseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range []string{wallClock, wallClock + "Z07:00", wallClock + "-07", "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
