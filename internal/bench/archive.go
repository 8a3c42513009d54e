package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

func init() { benchmarks["archive"] = benchArchive }

// benchArchive moves one month of cards to SeaweedFS and back, beside ClickHouse's own export of it.
func benchArchive(ctx context.Context, b *bench) error {
	server, err := servers.SeaweedFS(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	s, err := b.newCardSite(ctx, cardProject())
	if err != nil {
		return err
	}
	defer s.close()
	path := filepath.Join(b.dir, "cards.csv")
	want, err := cards{rows: b.rows(10_110_000), from: time.Date(2015, 1, 1, 0, 0, 0, 0, time.UTC), days: 31}.write(path)
	if err == nil {
		_, err = s.load(ctx, want.Counts, "load", "cards", path)
	}
	if err == nil {
		// History of this age has long been merged.
		err = s.Warehouse.Exec(ctx, "OPTIMIZE TABLE bench_dw.cards FINAL", "SYSTEM STOP MERGES")
	}
	if err != nil {
		return err
	}
	s.env = []string{"DECANT_ARCHIVE_URL=" + server.URL}
	before, err := s.cardChecksum(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	export := filepath.Join(b.dir, "plain.parquet")
	if err := s.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO FUNCTION file(%s, Parquet) SELECT * FROM bench_dw.cards", warehouse.Text(export))); err != nil {
		return err
	}
	plain := time.Since(start).Seconds()
	out, err := s.decant(ctx, "archive", "run")
	if err == nil {
		err = s.holdsCards(ctx, 0, 0)
	}
	if err != nil {
		return err
	}
	back, err := s.decant(ctx, "archive", "restore", "cards", "--from", "2015-01", "--to", "2015-01")
	if err != nil {
		return err
	}
	if after, err := s.cardChecksum(ctx); err != nil || after != before {
		return errors.Join(err, errors.New("the restored rows differ from the originals"))
	}
	millions := float64(want.Loaded) / 1e6
	b.note(fmt.Sprintf("plain Parquet export of %d rows, to a file", want.Loaded), []float64{plain}, "s")
	b.note("archive run: write, upload, read back, verify, drop", []float64{out.seconds}, "s")
	b.note("the archiver's own processor time", []float64{out.cpu}, "s")
	b.note("archive against plain export", []float64{out.seconds / plain}, "times")
	b.atMost("archiving a million rows", []float64{out.seconds / millions}, "s", 2)
	b.atMost("the archiver's peak memory", []float64{out.megabytes}, "MB", 300)
	b.note("archive restore", []float64{back.seconds}, "s")
	b.atMost("its peak memory", []float64{back.megabytes}, "MB", 300)
	return nil
}

func (s *site) cardChecksum(ctx context.Context) (checksum uint64, err error) {
	err = s.Warehouse.One(ctx, "SELECT sum(cityHash64(toString(tuple(*)))) FROM cards", &checksum)
	return checksum, err
}
