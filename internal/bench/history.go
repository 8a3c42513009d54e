package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func init() { benchmarks["history"] = benchHistory }

var accountsProject = map[string]string{"feeds/accounts.yaml": `source: {files: "inbox/{yyyymmdd}.csv"}
columns:
  - {name: account, type: string}
  - {name: branch, type: string}
  - {name: opened, type: date}
  - {name: state, type: string}
  - {name: balance, type: decimal, scale: 2}
key: account
load: scd2
`}

// accounts are a bank's. On each day after day 0, another hundredth of them gets a new balance.
type accounts int

func (a accounts) cents(account, day int) int64 {
	cents := int64(account) * 7919 % 100_000_000
	if changed := account % 100; changed > 0 && changed <= day {
		cents += int64(changed)
	}
	return cents
}

// write lists them in another order each day, as an unload without ORDER BY may.
func (a accounts) write(path string, day int) (total int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out, line := bufio.NewWriterSize(file, 1<<20), []byte("account,branch,opened,state,balance\n")
	for i := range int(a) {
		account := (i*1_000_003 + day*7_777) % int(a)
		cents := a.cents(account, day)
		line = strconv.AppendInt(line, int64(6_200_000_000+account), 10)
		line = strconv.AppendInt(append(line, ",B"...), int64(100+account%400), 10)
		line = strconv.AppendInt(append(line, ','), int64(2000+account%23), 10)
		line = strconv.AppendInt(append(line, "-0"...), int64(1+account%9), 10)
		line = strconv.AppendInt(append(line, '-'), int64(10+account%19), 10)
		line = strconv.AppendInt(append(line, ",open,"...), cents/100, 10)
		_, _ = out.Write(append(line, '.', byte('0'+cents/10%10), byte('0'+cents%10), '\n')) // Flush reports it
		line, total = line[:0], total+cents
	}
	return total, errors.Join(out.Flush(), file.Close())
}

// deliver loads one day, on top of the one that was delivered before it by date, or of none if that is -1. It checks the day's balances.
func (a accounts) deliver(ctx context.Context, s *site, day, before int) (usage, error) {
	date := newYear.AddDate(0, 0, day)
	path := filepath.Join(s.dir, "inbox", date.Format("20060102")+".csv")
	defer func() { _ = os.Remove(path) }()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return usage{}, err
	}
	total, err := a.write(path, day)
	if err != nil {
		return usage{}, err
	}
	want := control.Counts{Read: int64(a), Loaded: int64(a)}
	if before >= 0 {
		want.Loaded = int64(a) / 100 * int64(day-before)
		want.Unchanged = want.Read - want.Loaded
	}
	used, err := s.load(ctx, want, "run")
	var rows, cents int64
	if err == nil {
		err = s.Warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(count()), toInt64(assumeNotNull(sum(balance) * 100)) FROM accounts WHERE toDate32('%s') BETWEEN valid_from AND valid_to",
			date.Format("2006-01-02")), &rows, &cents)
	}
	if err == nil && (rows != int64(a) || cents != total) {
		err = fmt.Errorf("on day %d, DW has %d accounts with %d cents, and should have %d with %d", day, rows, cents, a, total)
	}
	return used, err
}

// storedBytes is the size of DW and ODS, once their merges are done.
func (s *site) storedBytes(ctx context.Context) (size float64, err error) {
	if err := s.awaitMerges(ctx); err != nil {
		return 0, err
	}
	err = s.Warehouse.One(ctx, fmt.Sprintf("SELECT toFloat64(sum(bytes_on_disk)) FROM system.parts WHERE active AND database IN (%s)",
		warehouse.List([]string{s.Warehouse.DW, s.Warehouse.ODS}, warehouse.Text)), &size)
	return size, err
}

// benchHistory keeps 30 days of a daily snapshot. Each round then has a first load, a day at the end, and one of the days that were left out in the middle.
func benchHistory(ctx context.Context, b *bench) error {
	const days, firstLate = 30, 14
	all := accounts(b.rows(50_000) * 100)
	s, err := b.newSite(ctx, accountsProject)
	if err != nil {
		return err
	}
	defer s.close()
	var sizes, memory []float64
	last := -1
	for i := range days {
		day := i
		if i >= firstLate {
			day += b.rounds
		}
		used, err := all.deliver(ctx, s, day, last)
		if last, memory = day, append(memory, used.megabytes); err == nil && (i == 0 || i == days-1) {
			var size float64
			size, err = s.storedBytes(ctx)
			sizes = append(sizes, size)
		}
		if err != nil {
			return err
		}
	}
	var firsts, atEnd, late []float64
	for round := range b.rounds {
		first, err := b.firstSnapshot(ctx, all)
		if err != nil {
			return err
		}
		end, err := all.deliver(ctx, s, last+round+1, last+round)
		if err != nil {
			return err
		}
		middle, err := all.deliver(ctx, s, firstLate+round, firstLate+round-1)
		if err != nil {
			return err
		}
		firsts, atEnd, late = append(firsts, first.seconds), append(atEnd, end.seconds/first.seconds), append(late, middle.seconds/end.seconds)
		memory = append(memory, end.megabytes, middle.megabytes)
	}
	peak, err := s.enginePeak()
	b.note(fmt.Sprintf("first load of %d accounts", all), firsts, "s")
	b.atMost("a day with 1% changed after 30, against that", atEnd, "times", 1.3)
	b.atMost("a late day in the middle, against a day at the end", late, "times", 2)
	b.atMost("the loader's peak memory", []float64{slices.Max(memory)}, "MB", 300)
	b.atMost("ClickHouse's peak memory", []float64{peak}, "MB", 1800)
	b.atMost("the space of 30 days, against the first", []float64{sizes[1] / sizes[0]}, "times", 2)
	return err
}

func (b *bench) firstSnapshot(ctx context.Context, all accounts) (usage, error) {
	s, err := b.newSite(ctx, accountsProject)
	if err != nil {
		return usage{}, err
	}
	defer s.close()
	return all.deliver(ctx, s, 0, -1)
}
