package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// farMoreRows is twice the most that are remembered or compared.
const farMoreRows = 2_000_000

// limitsOfTables has a feed and a check meet a table that is too long for what they keep of it.
func (b *bench) limitsOfTables(ctx context.Context, s *site) error {
	source, err := servers.Postgres(ctx)
	if err != nil {
		return err
	}
	defer source.Stop()
	_, err = source.DB.ExecContext(ctx, fmt.Sprintf("CREATE UNLOGGED TABLE long AS SELECT n AS id, 'note ' || n AS note FROM generate_series(1, %d) n", farMoreRows))
	if err := errors.Join(err, s.write(map[string]string{
		project.File:              fmt.Sprintf("name: bench\nconnections: {core: {url: %q}}", source.URL),
		"feeds/long.yaml":         "source: {connection: core, table: long}" + limitColumns,
		"dictionaries/notes.yaml": "key: id\nrows: [[1, x]]" + limitColumns,
		"checks/notes.yaml":       "connection: core\ncodes: [{table: long, dictionary: notes}]",
	})); err != nil {
		return err
	}
	// The first load has nothing to remember, and an unchanged table nothing to tell apart.
	if _, err := s.decant(ctx, "run", "long"); err != nil {
		return err
	} else if _, err := source.DB.ExecContext(ctx, "INSERT INTO long VALUES (0, 'new')"); err != nil {
		return err
	}
	b.refused("a table of 2 million rows without key or cursor", "more than can be remembered", s.attempt(ctx, "run", "long"))
	b.refused("a check of 2 million codes", "more than 1000000 codes", s.attempt(ctx, "check"))
	return nil
}

// limitsOfAnswers asks a KPI for too much.
func (b *bench) limitsOfAnswers(ctx context.Context, s *site) error {
	rows := content(func(w io.Writer) (err error) {
		_, err = io.WriteString(w, "id,at\n")
		for thousand := 0; thousand < farMoreRows && err == nil; thousand += 1000 {
			var lines []byte
			for i := range 1000 {
				lines = fmt.Appendf(lines, "%d,2024-03-05 10:00:00\n", thousand+i)
			}
			_, err = w.Write(lines)
		}
		return err
	})
	if err := errors.Join(rows.save(filepath.Join(s.dir, "in.csv")), s.write(map[string]string{
		"feeds/events.yaml": "source: {files: in.csv}\ncolumns: [{name: id, type: int}, {name: at, type: datetime}]\ntime: at",
		"kpis/events.yaml":  "feed: events\ndimensions: [id]\nmeasures: [{name: events, count: '*'}]",
	})); err != nil {
		return err
	} else if _, err := s.decant(ctx, "run"); err != nil {
		return err
	} else if err := s.awaitMerges(ctx); err != nil {
		return err
	}
	b.refused("KPI: an answer of 2 million rows", "more than 100000 rows", s.attempt(ctx, "kpi", "query", "events", "--by", "id"))
	b.refused("KPI: 2.6 million periods", "more than 200000 periods", s.attempt(ctx, "kpi", "query", "events", "--grain", "hour", "--fill", "--from", "1950-01-01", "--to", "2250-01-01"))
	return nil
}
