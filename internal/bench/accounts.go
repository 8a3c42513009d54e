package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// accounts are a bank's, delivered whole each day. On each day after day 0, another hundredth of them gets a new balance.
type accounts struct {
	count int
	load  project.Mode
}

// project dates the files only for a history.
func (a accounts) project() map[string]string {
	pattern := "*"
	if a.load == project.SCD2 {
		pattern = "{yyyymmdd}"
	}
	return map[string]string{"feeds/accounts.yaml": fmt.Sprintf(`source: {files: "inbox/%s.csv"}
columns:
  - {name: account, type: string}
  - {name: branch, type: string}
  - {name: opened, type: date}
  - {name: state, type: string}
  - {name: balance, type: decimal, scale: 2}
key: account
load: %s
`, pattern, a.load)}
}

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
	for i := range a.count {
		account := (i*1_000_003 + day*7_777) % a.count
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
	want := control.Counts{Read: int64(a.count), Loaded: int64(a.count)}
	if before >= 0 {
		want.Loaded = int64(a.count) / 100 * int64(day-before)
		want.Unchanged = want.Read - want.Loaded
	}
	used, err := s.load(ctx, want, "run")
	var rows, cents int64
	query := "SELECT toInt64(count()), toInt64(assumeNotNull(sum(balance) * 100)) FROM accounts"
	if a.load == project.SCD2 {
		query += fmt.Sprintf(" WHERE toDate32('%s') BETWEEN valid_from AND valid_to", date.Format(time.DateOnly))
	}
	if err == nil {
		err = s.Warehouse.One(ctx, query, &rows, &cents)
	}
	if err == nil && (rows != int64(a.count) || cents != total) {
		err = fmt.Errorf("on day %d, DW has %d accounts with %d cents, and should have %d with %d", day, rows, cents, a.count, total)
	}
	return used, err
}
