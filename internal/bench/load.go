package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

func init() { benchmarks["load"] = benchLoad }

// benchLoad times the whole load of one large file beside a plain INSERT of it and a DuckDB script, and then small loads on top.
func benchLoad(ctx context.Context, b *bench) error {
	path := filepath.Join(b.dir, "cards.csv")
	file := cards{rows: b.rows(5_000_000), from: newYear, days: 91}
	want, err := file.write(path)
	if err != nil {
		return err
	}
	var plain, whole, ratios, memory, small, duck, duckRatios, branchRatios []float64
	round := func() error {
		s, err := b.newCardSite(ctx, paymentsProject())
		if err != nil {
			return err
		}
		defer s.close()
		seconds, err := s.plainInsert(ctx, path, want)
		if err != nil {
			return err
		}
		// DuckDB goes first, since ClickHouse goes on merging after a load.
		duckSeconds, err := s.duckDB(ctx, path, want)
		if err != nil {
			return err
		}
		used, err := s.load(ctx, want.Counts, "load", "cards", path)
		if err != nil {
			return err
		}
		plain, whole, ratios, memory = append(plain, seconds), append(whole, used.seconds), append(ratios, used.seconds/seconds), append(memory, used.megabytes)
		duck, duckRatios = append(duck, duckSeconds), append(duckRatios, used.seconds/duckSeconds)
		if err := errors.Join(s.holdsCards(ctx, want.Loaded, want.cents), s.awaitMerges(ctx)); err != nil {
			return err
		}
		for i := range 3 {
			path := filepath.Join(s.dir, fmt.Sprintf("small-%d.csv", i))
			want, err := cards{first: file.rows + i*1000, rows: 1000, from: file.from.AddDate(0, 0, file.days), days: 1}.write(path)
			if err == nil {
				used, err = s.load(ctx, want.Counts, "load", "cards", path)
			}
			if err != nil {
				return err
			}
			small = append(small, used.seconds)
		}
		return nil
	}
	for range b.rounds {
		if err := round(); err != nil {
			return err
		}
		used, err := b.loadFresh(ctx, file)
		if err != nil {
			return err
		}
		branchRatios = append(branchRatios, used.seconds/plain[len(plain)-1])
	}
	b.note(fmt.Sprintf("plain INSERT of %d rows", file.rows), plain, "s")
	b.note("the same job as a DuckDB script", duck, "s")
	b.note("the load, with key, lookup, mask, rollup, gate and fsync", whole, "s")
	b.atMost("load against plain INSERT", ratios, "times", 1.6)
	b.note("the same under compose's limit on ClickHouse's memory", branchRatios, "times")
	b.atMost("load against DuckDB", duckRatios, "times", 0.667)
	b.atMost("the loader's peak memory", memory, "MB", 300)
	b.atMost("1,000 more rows, with the stores running", small, "s", 1)
	return nil
}

// plainInsert times ClickHouse's own load of a file of cards, with no checks and no fsync. It is the quickest that we know:
// merges are stopped, unparsable rows are skipped, and codes are parsed as String but stored as LowCardinality.
func (s *site) plainInsert(ctx context.Context, path string, want cardTotals) (seconds float64, err error) {
	const layout = `txn_id String, at DateTime('Asia/Shanghai'), card_no String, device_id %[1]s, merchant_id Int64,
		txn_type %[1]s, channel %[1]s, amount Decimal(18, 2), currency %[1]s, status %[1]s`
	table, columns := warehouse.Table{Database: s.Warehouse.STG, Name: "plain"}, fmt.Sprintf(layout, "String")
	err = s.Warehouse.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s (%s) ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY (device_id, at)
		SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1`, table, fmt.Sprintf(layout, "LowCardinality(String)")))
	if err != nil {
		return 0, err
	}
	start := time.Now()
	err = s.Warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %s SELECT * FROM file(%s, CSVWithNames, %s)
		SETTINGS input_format_allow_errors_ratio = 1, date_time_input_format = 'basic'`, table, warehouse.Text(path), warehouse.Text(columns)))
	seconds = time.Since(start).Seconds()
	if err != nil {
		return 0, err
	}
	if rows, err := s.Warehouse.Count(ctx, table.String()); err != nil {
		return 0, err
	} else if rows < want.Loaded {
		return 0, fmt.Errorf("the plain INSERT stored only %d of %d good rows", rows, want.Loaded)
	}
	return seconds, s.Warehouse.Exec(ctx, fmt.Sprintf("DROP TABLE %s SYNC", table))
}
