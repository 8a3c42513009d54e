package database

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

func init() { dialects["access"] = access }

// access reads .mdb and .accdb files through the programs of mdbtools, which are run and never linked.
var access = &dialect{
	prepare: func(_ context.Context, db *DB) error {
		if _, err := exec.LookPath("mdb-export"); err != nil {
			return message.Error("database.mdbtools_missing")
		}
		return db.checkFile()
	},
	quote: bracketed,
	types: map[string]typeClass{
		"byte": integer(3), "integer": integer(5), "long integer": integer(10), "currency": {kind: coltype.Decimal, size: 19, scale: 4},
		"single": singleType, "datetime": {kind: coltype.DateTime},
	},
}

func (d *dialect) isAccess() bool { return d.connect == nil }

// mdbStream runs one of the programs. They go on after damage to a file, so a complaint counts as a failure.
func mdbStream(ctx context.Context, read func(io.Reader) error, program string, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	var complaint bytes.Buffer
	cmd.Stderr, cmd.Env = &complaint, append(os.Environ(), "LC_ALL=C.UTF-8", "MDBICONV=UTF-8")
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	if err = read(output); err != nil {
		cancel()
	}
	err = cmp.Or(err, cmd.Wait())
	if complaint.Len() > 0 {
		return fmt.Errorf("%s: %.200s", program, bytes.TrimSpace(complaint.Bytes()))
	}
	return err
}

func (db *DB) mdb(ctx context.Context, program string, args ...string) (string, error) {
	var text strings.Builder
	err := mdbStream(ctx, func(output io.Reader) error {
		_, err := io.Copy(&text, output)
		return err
	}, program, args...)
	return strings.TrimSpace(text.String()), err
}

func (db *DB) accessTables(ctx context.Context) (tables []Table, err error) {
	names, err := db.mdb(ctx, "mdb-tables", "-1", db.address.Path)
	for name := range strings.Lines(names) {
		tables = append(tables, Table{Name: strings.TrimSuffix(name, "\n"), near: true})
	}
	return tables, err
}

// accessColumn has groups for the name and the type in a line of mdb-schema, and for NOT NULL.
var accessColumn = regexp.MustCompile(`(?m)^\t\[(.+)\]\t+(.+?)( NOT NULL)?(?:, )?$`)

func (db *DB) accessColumns(ctx context.Context, t Table) (columns []Column, err error) {
	schema, err := db.mdb(ctx, "mdb-schema", "--table="+t.Name, db.address.Path)
	for _, parts := range accessColumn.FindAllStringSubmatch(schema, -1) {
		c := db.column(parts[1], parts[2])
		c.notNull = parts[3] != ""
		columns = append(columns, c)
	}
	return columns, err
}

func (s *Source) scanAccess(ctx context.Context, visit visitor) error {
	const moment = "%Y-%m-%d %H:%M:%S"
	return mdbStream(ctx, func(output io.Reader) error {
		reader := csv.NewReader(output)
		reader.FieldsPerRecord, reader.ReuseRecord = len(s.columns), true
		places, cells := make([]int, len(s.selected)), make([][]byte, len(s.selected))
		for i, c := range s.selected {
			places[i] = slices.Index(s.columns, c)
		}
		for {
			row, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			for i, at := range places {
				cells[i] = append(cells[i][:0], row[at]...)
			}
			if err := visit(cells); err != nil {
				return err
			}
		}
		// The null's own spelling keeps a row of nothing else from being a blank line.
	}, "mdb-export", "--no-header", "--bin=hex", `--null=""`, "--date-format="+moment, "--datetime-format="+moment, "--", s.db.address.Path, s.table.Name)
}
