package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/kpi"
)

func init() { benchmarks["kpi-load"], benchmarks["kpi-query"] = benchKPILoad, benchKPIQuery }

// paymentsProject is cardProject with the component transactions, over 200 organisations and 4 channels.
func paymentsProject() map[string]string {
	files := map[string]string{"kpis/payments.yaml": `feed: cards
use: transactions
with: {amount: amount, status: status, card: card_no}
dimensions: [org_id, channel]
`}
	maps.Copy(files, cardProject())
	return files
}

// benchKPILoad times one large load without a KPI, and with its rollup and its tests.
func benchKPILoad(ctx context.Context, b *bench) error {
	path := filepath.Join(b.dir, "cards.csv")
	want, err := cards{rows: b.rows(5_000_000), from: newYear, days: 91}.write(path)
	if err != nil {
		return err
	}
	var seconds, gates [2][]float64
	load := func(side int) error {
		s, err := b.newCardSite(ctx, []map[string]string{cardProject(), paymentsProject()}[side])
		if err != nil {
			return err
		}
		defer s.close()
		used, err := s.load(ctx, want.Counts, "load", "cards", path)
		if err != nil {
			return err
		}
		gate, err := s.stepSeconds(ctx, "gate")
		seconds[side], gates[side] = append(seconds[side], used.seconds), append(gates[side], gate/(used.seconds-gate))
		if err != nil || side == 0 {
			return err
		}
		return s.gateHasTested(ctx)
	}
	var added, inRun []float64
	for round := range b.rounds {
		for turn := range 2 {
			if err := load((round + turn) % 2); err != nil {
				return err
			}
		}
		added = append(added, 100*(seconds[1][round]/seconds[0][round]-1))
		inRun = append(inRun, 100*((1+gates[1][round])/(1+gates[0][round])-1))
	}
	b.note(fmt.Sprintf("load of %d rows without a KPI", want.Read), seconds[0], "s")
	b.note("with a KPI's rollup and gate", seconds[1], "s")
	b.atMost("rollup and gate add", added, "%", 20)
	// This leaves out attaching the rollup, but a machine whose speed drifts between runs cannot sway it.
	b.atMost("the same, by the gate step's share of each run", inRun, "%", 20)
	return nil
}

// stepSeconds is what the ledger has for one step of the last batch.
func (s *site) stepSeconds(ctx context.Context, step string) (float64, error) {
	batches, err := s.Control.Batches(ctx, control.BatchFilter{Last: 1})
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(batches[0].Timings, func(t control.Timing) bool { return t.Step == step })
	if at < 0 {
		return 0, fmt.Errorf("batch %d has no step %q", batches[0].ID, step)
	}
	return batches[0].Timings[at].Seconds, nil
}

func (s *site) gateHasTested(ctx context.Context) error {
	tests, err := s.Control.KPITests(ctx, "payments", false, 0)
	if err == nil && (len(tests) != 4 || slices.ContainsFunc(tests, func(t *control.KPITest) bool { return t.Checked == 0 })) {
		return errors.New("the gate should have run four tests, each with values to compare")
	}
	return err
}

// benchKPIQuery asks for twelve months, year on year, of three years of history.
func benchKPIQuery(ctx context.Context, b *bench) error {
	s, err := b.newCardSite(ctx, paymentsProject())
	if err != nil {
		return err
	}
	defer s.close()
	rows := b.rows(50_000_000)
	if err := s.inventHistory(ctx, rows); err != nil {
		return err
	}
	rebuilt, err := s.decant(ctx, "kpi", "rebuild")
	if err != nil {
		return err
	}
	p, err := project.Load(s.dir)
	if err != nil {
		return err
	}
	a, err := app.New(ctx, p, s.Stores, feedtx.Options{}, nil)
	if err != nil {
		return err
	}
	request := kpi.Request{Measures: []string{"amount", "txns"}, Grain: "month", From: "2024-01-01", To: "2024-12-31", Compare: []string{"yoy"}}
	var fromRollup, fromRows, ratios []float64
	for range b.rounds {
		var direct export.Table
		start := time.Now()
		err := s.Warehouse.Select(ctx, `SELECT sum(amount), count() FROM cards WHERE status = '00' AND at >= '2023-01-01' AND at < '2025-01-01'
			GROUP BY toYYYYMM(at) ORDER BY toYYYYMM(at)`, nil, &direct)
		fromRows = append(fromRows, millisecondsSince(start))
		if err != nil {
			return err
		}
		var times []float64
		for range 15 {
			start := time.Now()
			answer, err := a.KPIs.Query(ctx, p.KPIs[0], request)
			times = append(times, millisecondsSince(start))
			if err != nil {
				return err
			}
			if err := sameYears(answer.Table, direct); err != nil {
				return err
			}
		}
		fromRollup, ratios = append(fromRollup, median(times)), append(ratios, fromRows[len(fromRows)-1]/median(times))
	}
	b.note(fmt.Sprintf("building the rollup of %d rows", rows), []float64{rebuilt.seconds}, "s")
	b.note("the same sums by plain SQL on the rows", fromRows, "ms")
	b.atMost("12 months, year on year, in a running process", fromRollup, "ms", 50)
	b.note("plain SQL against that", ratios, "times")
	return b.loadOnHistory(ctx, s)
}

func (b *bench) loadOnHistory(ctx context.Context, s *site) error {
	var seconds []float64
	for round := range b.rounds {
		path := filepath.Join(s.dir, fmt.Sprintf("late-%d.csv", round))
		want, err := cards{first: (1 + round) * 1000, rows: 1000, from: time.Date(2024, 6, 1+round%28, 0, 0, 0, 0, time.UTC), days: 1}.write(path)
		if err != nil {
			return err
		}
		used, err := s.load(ctx, want.Counts, "load", "cards", path)
		if err != nil {
			return err
		}
		seconds = append(seconds, used.seconds)
	}
	b.note("1,000 late rows on top, with rollup and gate", seconds, "s")
	return nil
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }

// inventHistory loads a few rows, and has ClickHouse write 2022 to 2024 into DW as if they had come with those.
func (s *site) inventHistory(ctx context.Context, rows int) error {
	path := filepath.Join(s.dir, "first.csv")
	want, err := cards{rows: 10, from: time.Date(2022, 1, 1, 0, 0, 0, 0, time.UTC), days: 1}.write(path)
	if err == nil {
		_, err = s.load(ctx, want.Counts, "load", "cards", path)
	}
	const months = 36
	table := warehouse.Table{Database: s.Warehouse.DW, Name: "cards"}
	for month := 0; month < months && err == nil; month++ {
		// The rows come in DW's order and fill one part, so that nothing is left to merge.
		err = s.Warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %[1]s (txn_id, at, device_id, org_id, channel, amount, status, _attempt, _file, _row)
			SELECT '', toDateTime64('2022-01-01', 6) + INTERVAL %[2]d MONTH + INTERVAL intDiv(number * 200 %% %[3]d * 28 * 86400, %[3]d) SECOND, '',
				concat('O', leftPad(toString(intDiv(number * 200, %[3]d)), 3, '0')), ['ATM', 'POS', 'CDM', 'WEB'][1 + intHash32(number) %% 4],
				toDecimal64(100 + intHash32(number + %[2]d) %% 500000, 2) / 100, if(intHash64(number) %% 9 < 7, '00', '51'),
				(SELECT max(_attempt) FROM %[1]s), 0, 100 + %[2]d * %[3]d + number
			FROM numbers(%[3]d) SETTINGS min_insert_block_size_rows = %[3]d, min_insert_block_size_bytes = 0`, table, month, (rows+months-1)/months))
	}
	return err
}

// sameYears compares an answer's values and bases with 24 rows of plain sums.
func sameYears(answer *export.Table, direct export.Table) error {
	if len(answer.Rows) != 12 || len(direct.Rows) != 24 {
		return fmt.Errorf("there are %d and %d months, and should be 12 and 24", len(answer.Rows), len(direct.Rows))
	}
	for i, row := range answer.Rows {
		got, want := []export.Value{row[1], row[4], row[2], row[5]}, slices.Concat(direct.Rows[12+i], direct.Rows[i])
		if !slices.Equal(got, want) {
			return fmt.Errorf("%s: the KPI gives %v, and plain SQL %v", row[0].Text, got, want)
		}
	}
	return nil
}
