package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/decant-etl/decant/internal/store/stores"
)

func init() { benchmarks["size"], benchmarks["merge"] = benchSize, benchMerge }

// loadCards writes a file, loads it, and checks the accounts.
func (s *site) loadCards(ctx context.Context, file cards) (usage, cardTotals, error) {
	path := filepath.Join(s.dir, fmt.Sprintf("cards-%d-%d.csv", file.first, file.rows))
	defer func() { _ = os.Remove(path) }()
	want, err := file.write(path)
	if err != nil {
		return usage{}, want, err
	}
	used, err := s.load(ctx, want.Counts, "load", "cards", path)
	return used, want, err
}

// loadFresh is loadCards into a branch's empty DW, whose content it checks too.
func (b *bench) loadFresh(ctx context.Context, file cards) (usage, error) {
	s, err := b.newBranchSite(ctx)
	if err != nil {
		return usage{}, err
	}
	defer s.close()
	used, want, err := s.loadCards(ctx, file)
	return used, errors.Join(err, s.holdsCards(ctx, want.Loaded, want.cents))
}

// enginePeak is the most megabytes that ClickHouse's process has had resident.
func (s *site) enginePeak() (float64, error) {
	log, err := os.ReadFile(filepath.Join(s.dir, stores.Folder, "supervisor.log"))
	started := regexp.MustCompile(`ClickHouse is up as process (\d+)`).FindAllSubmatch(log, -1)
	if err != nil || len(started) != 1 {
		return 0, fmt.Errorf("ClickHouse was started %d times: %w", len(started), err)
	}
	return peakSoFar(string(started[0][1]))
}

// awaitMerges lets the day between two nights pass, as far as ClickHouse is concerned.
func (s *site) awaitMerges(ctx context.Context) error {
	for quiet := 0; quiet < 10; time.Sleep(500 * time.Millisecond) {
		merges, err := s.Warehouse.Count(ctx, "system.merges")
		quiet++
		if err != nil {
			return err
		} else if merges > 0 {
			quiet = 0
		}
	}
	return nil
}

// benchSize loads ten times the rows, once, and then a night's million on top of them.
func benchSize(ctx context.Context, b *bench) error {
	tenth := cards{rows: b.rows(5_000_000), from: newYear, days: 91}
	before, err := b.loadFresh(ctx, tenth)
	if err != nil {
		return err
	}
	s, err := b.newBranchSite(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	used, want, err := s.loadCards(ctx, cards{rows: 10 * tenth.rows, from: newYear.AddDate(0, 0, -910), days: 910})
	peak, failure := s.enginePeak()
	if err := errors.Join(err, failure, s.holdsCards(ctx, want.Loaded, want.cents), s.awaitMerges(ctx)); err != nil {
		return err
	}
	after, err := b.loadFresh(ctx, tenth)
	if err != nil {
		return err
	}
	b.note(fmt.Sprintf("load of %d rows", want.Read), []float64{used.seconds}, "s")
	b.atMost("against a tenth of them, before and after", []float64{used.seconds / before.seconds, used.seconds / after.seconds}, "times", 11)
	b.atMost("the loader's peak memory", []float64{used.megabytes}, "MB", 300)
	b.atMost("ClickHouse's peak memory", []float64{peak}, "MB", 2000)
	return b.nightsOnHistory(ctx, s, int(want.Read))
}

func (b *bench) nightsOnHistory(ctx context.Context, s *site, history int) error {
	night := cards{first: history, rows: b.rows(1_000_000), from: newYear, days: 1}
	for _, kind := range []struct {
		keys   string
		target float64
	}{{"rising", 1.3}, {"random", 2}} {
		var ratios []float64
		for range b.rounds {
			night.scrambled = kind.keys == "random"
			empty, err := b.loadFresh(ctx, night)
			if err != nil {
				return err
			}
			used, _, err := s.loadCards(ctx, night)
			if err := errors.Join(err, s.awaitMerges(ctx)); err != nil {
				return err
			}
			ratios, night.first, night.from = append(ratios, used.seconds/empty.seconds), night.first+night.rows, night.from.AddDate(0, 0, 1)
		}
		b.atMost(fmt.Sprintf("a night with %s keys on top, against an empty DW", kind.keys), ratios, "times", kind.target)
	}
	return nil
}

// benchMerge changes every hundredth of ten million rows.
func benchMerge(ctx context.Context, b *bench) error {
	files, rows := paymentsProject(), b.rows(10_000_000)
	files["feeds/cards.yaml"] += "load: merge\n"
	var ratios []float64
	round := func() error {
		s, err := b.newCardSite(ctx, files)
		if err != nil {
			return err
		}
		defer s.close()
		first, had, err := s.loadCards(ctx, cards{rows: rows, from: newYear, days: 182})
		path := filepath.Join(s.dir, "changes.csv")
		want, failure := cards{first: 1, rows: rows / 100, stride: 100, from: newYear, days: 182}.write(path)
		if err := errors.Join(err, failure, s.awaitMerges(ctx)); err != nil {
			return err
		}
		used, err := s.load(ctx, want.Counts, "load", "cards", path)
		if err != nil {
			return err
		}
		// The few rows that the first load turned away are new now.
		var all, keys, changed int64
		err = s.Warehouse.One(ctx, "SELECT toInt64(count()), toInt64(uniqExact(txn_id)) FROM cards", &all, &keys)
		if changed = had.Loaded + want.Loaded - all; err == nil && (all != keys || changed < want.Loaded*98/100) {
			err = fmt.Errorf("DW has %d rows with %d keys, of which %d were changed", all, keys, changed)
		}
		ratios = append(ratios, used.seconds/first.seconds)
		return err
	}
	for range b.rounds {
		if err := round(); err != nil {
			return err
		}
	}
	b.atMost(fmt.Sprintf("merging 1%% into %d rows, against their first load", rows), ratios, "times", 0.25)
	return nil
}
