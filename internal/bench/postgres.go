package main

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

func init() { benchmarks["postgres"] = benchPostgres }

// paymentsSQL makes %d card payments over 91 days.
const paymentsSQL = `CREATE UNLOGGED TABLE payments AS SELECT n::bigint AS id,
		timestamp '2024-01-01' + n * interval '91 days' / %d AS at, '622202' || lpad((hashint4(n) & 65535)::text, 10, '0') AS card_no,
		'ATM' || (hashint4(n + 1) & 1023) AS device_id, (hashint4(n + 2) & 8191)::bigint AS merchant_id, n %% 7 AS txn_type,
		(ARRAY['atm', 'pos', 'web'])[1 + n %% 3] AS channel, ((hashint4(n + 3) & 1048575) / 100.0)::numeric(18, 2) AS amount,
		'CNY'::text AS currency, 'ok'::text AS status
	FROM generate_series(1, %[1]d) n`

const paymentsFeed = `source: {connection: core, table: payments, increment: {cursor: id}}
columns:
  - {name: id, type: int}
  - {name: at, type: datetime}
  - {name: card_no, type: string}
  - {name: device_id, type: string, required: true}
  - {name: merchant_id, type: int}
  - {name: txn_type, type: int}
  - {name: channel, type: string}
  - {name: amount, type: decimal, scale: 2, min: 0}
  - {name: currency, type: string}
  - {name: status, type: string}
key: id
time: at
index: [device_id, at]
load: merge
`

// benchPostgres times the first load of a PostgreSQL table beside ClickHouse's own copy of it.
func benchPostgres(ctx context.Context, b *bench) error {
	source, err := servers.Postgres(ctx)
	if err != nil {
		return err
	}
	defer source.Stop()
	rows := int64(b.rows(5_000_000))
	for _, statement := range []string{fmt.Sprintf(paymentsSQL, rows), "ALTER TABLE payments ADD PRIMARY KEY (id)", "VACUUM ANALYZE payments"} {
		if _, err := source.DB.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	var totals string
	if err := source.DB.QueryRowContext(ctx, "SELECT count(*) || ' ' || sum(amount) FROM payments").Scan(&totals); err != nil {
		return err
	}
	var plain, whole, ratios, memory []float64
	round := func() error {
		s, err := b.newSite(ctx, map[string]string{
			"decant.yaml":         fmt.Sprintf("name: bench\ntimezone: Asia/Shanghai\nconnections: {core: {url: %q}}\n", source.URL),
			"feeds/payments.yaml": paymentsFeed,
		})
		if err != nil {
			return err
		}
		defer s.close()
		seconds, err := s.plainCopy(ctx, source.Port, totals)
		if err != nil {
			return err
		}
		used, err := s.load(ctx, control.Counts{Read: rows, Loaded: rows}, "run")
		if err != nil {
			return err
		}
		plain, whole, ratios, memory = append(plain, seconds), append(whole, used.seconds), append(ratios, used.seconds/seconds), append(memory, used.megabytes)
		return s.holdsPayments(ctx, warehouse.Table{Database: s.Warehouse.Published, Name: "payments"}, totals)
	}
	for range b.rounds {
		if err := round(); err != nil {
			return err
		}
	}
	b.note(fmt.Sprintf("INSERT … SELECT FROM postgresql() of %d rows", rows), plain, "s")
	b.note("the whole load, with key, cursor and fsync", whole, "s")
	b.atMost("load against ClickHouse's own", ratios, "times", 2)
	b.atMost("the loader's peak memory", memory, "MB", 300)
	return nil
}

// plainCopy times ClickHouse's own read of the payments, with no checks and no merges, into a table that is sorted as DW's is.
func (s *site) plainCopy(ctx context.Context, port int, totals string) (seconds float64, err error) {
	table := warehouse.Table{Database: s.Warehouse.STG, Name: "plain"}
	err = s.Warehouse.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s (id Int64, at DateTime64(6, 'Asia/Shanghai'), card_no String, device_id String,
		merchant_id Int64, txn_type Int64, channel String, amount Decimal(18, 2), currency String, status String)
		ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY (device_id, at) SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1`, table))
	if err != nil {
		return 0, err
	}
	start := time.Now()
	err = s.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT * FROM postgresql('127.0.0.1:%d', 'postgres', 'payments', 'decant', '')", table, port))
	seconds = time.Since(start).Seconds()
	if err == nil {
		err = s.holdsPayments(ctx, table, totals)
	}
	if err != nil {
		return 0, err
	}
	return seconds, s.Warehouse.Exec(ctx, fmt.Sprintf("DROP TABLE %s SYNC", table))
}

func (s *site) holdsPayments(ctx context.Context, table warehouse.Table, totals string) error {
	var got string
	err := s.Warehouse.One(ctx, fmt.Sprintf("SELECT concat(toString(count()), ' ', toDecimalString(ifNull(sum(amount), 0), 2)) FROM %s", table), &got)
	if err == nil && got != totals {
		err = fmt.Errorf("%s has the count and sum %s, and the source %s", table, got, totals)
	}
	return err
}
