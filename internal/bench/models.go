package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
)

func init() { benchmarks["models"], benchmarks["idle-models"] = benchModels, benchIdleModels }

const (
	martDays    = 365
	martDevices = 2000
	// martLateDay is the first of the days whose files come late.
	martLateDay = 180
)

// martModel is one of a chain: each transaction with its outlet and fee, each device's day, and each outlet's week up to a day.
type martModel struct{ name, query, settings string }

var mart = []martModel{
	{"priced", `SELECT t.at AS at, t.device AS device, d.outlet AS outlet, t.amount AS amount, t.amount * d.rate AS fee
		FROM txns AS t JOIN devices AS d ON d.device = t.device`, "time: at\nincremental: {txns: 0d}"},
	{"device_days", `SELECT toDate32(at) AS day, device, outlet, count() AS txns, sum(amount) AS amount, sum(fee) AS fees
		FROM priced GROUP BY day, device, outlet`, "time: day\nkey: [day, device]\nincremental: {priced: 0d}"},
	{"outlet_weeks", `SELECT day, outlet, sum(sum(fees)) OVER (PARTITION BY outlet ORDER BY day RANGE 6 PRECEDING) AS fees_of_week
		FROM device_days GROUP BY day, outlet`, "time: day\nkey: [day, outlet]\nincremental: {device_days: 6d}"},
}

func martFeeds() map[string]string {
	devices := "device,outlet,rate\n"
	for n := range martDevices {
		devices += fmt.Sprintf("D%04d,B%03d,0.00%d\n", n, n%200, 1+n%9)
	}
	return map[string]string{
		"devices.csv": devices,
		"dictionaries/devices.yaml": `source: {files: devices.csv}
columns: [{name: device, type: string}, {name: outlet, type: string, required: true}, {name: rate, type: decimal, scale: 3, required: true}]
key: device`,
		"feeds/txns.yaml": `source: {files: inbox/*.csv}
columns: [{name: at, type: datetime}, {name: device, type: string, required: true}, {name: amount, type: decimal, scale: 2, required: true}]
time: at`,
	}
}

// deliverTxns loads so many transactions on each of some days, as one file.
func (s *site) deliverTxns(ctx context.Context, name string, firstDay, days, perDay int) error {
	path := filepath.Join(s.dir, "inbox", name+".csv")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	_, _ = out.WriteString("at,device,amount\n") // Flush reports it
	for day := firstDay; day < firstDay+days; day++ {
		date := newYear.AddDate(0, 0, day).Format(time.DateOnly)
		for i := range perDay {
			second, cents := i*86400/perDay, (i+day)*7919%500_000
			_, _ = fmt.Fprintf(out, "%s %02d:%02d:%02d,D%04d,%d.%02d\n", date, second/3600, second/60%60, second%60, i*1009%martDevices, cents/100, cents%100)
		}
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		return err
	}
	rows := int64(days * perDay)
	_, err = s.load(ctx, control.Counts{Read: rows, Loaded: rows}, "run", "txns")
	return errors.Join(err, os.Remove(path))
}

// buildByHand fills a table like each model's, with the same query.
func (s *site) buildByHand(ctx context.Context) (seconds float64, err error) {
	for _, m := range mart {
		table, like := fmt.Sprintf("%s.hand_%s", s.Warehouse.STG, m.name), fmt.Sprintf("%s.%s", s.Warehouse.DW, m.name)
		err = errors.Join(err, s.Warehouse.Exec(ctx, "CREATE TABLE "+table+" AS "+like, "SYSTEM STOP MERGES "+table,
			"ALTER TABLE "+table+" DROP INDEX by_attempt, DROP COLUMN _attempt, DROP COLUMN _file, DROP COLUMN _row"))
		start := time.Now()
		err = errors.Join(err, s.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s %s", table, m.query)))
		seconds += time.Since(start).Seconds()
		err = errors.Join(err, s.Warehouse.Exec(ctx, "DROP TABLE "+table+" SYNC"))
	}
	return seconds, err
}

// benchModels keeps a chain of three models over a year of transactions. Each round builds it in full, by hand, and for a late file.
func benchModels(ctx context.Context, b *bench) error {
	s, err := b.newSite(ctx, martFeeds())
	if err != nil {
		return err
	}
	defer s.close()
	perDay := max(martDevices, b.rows(50_000_000)/martDays)
	_, err = s.decant(ctx, "run", "devices")
	err = errors.Join(err, s.deliverTxns(ctx, "year", 0, martDays, perDay))
	for _, m := range mart {
		err = errors.Join(err, s.write(map[string]string{"models/" + m.name + ".sql": m.query, "models/" + m.name + ".yaml": m.settings}))
	}
	// timed runs a command once no merge is left from the one before.
	timed := func(args ...string) (seconds float64) {
		var used usage
		if err == nil {
			err = s.awaitMerges(ctx)
		}
		if err == nil {
			used, err = s.decant(ctx, args...)
		}
		return used.seconds
	}
	timed("run")
	var fulls, lates, lateShare, againstHand []float64
	for round := 0; round < b.rounds && err == nil; round++ {
		full := 0.0
		for _, m := range mart {
			full += timed("model", "build", m.name, "--full")
		}
		if err = errors.Join(err, s.awaitMerges(ctx)); err != nil {
			break
		}
		var hand float64
		if hand, err = s.buildByHand(ctx); err == nil {
			err = s.deliverTxns(ctx, fmt.Sprint("late", round), martLateDay+20*round, 1, perDay/10)
		}
		late := timed("run")
		fulls, lates, lateShare, againstHand = append(fulls, full), append(lates, late), append(lateShare, 100*late/full), append(againstHand, full/hand)
	}
	if timed("model", "test", "device_days", "outlet_weeks"); err == nil {
		err = s.martHasAllTxns(ctx)
	}
	if err != nil {
		return err
	}
	b.note(fmt.Sprintf("full build of three models over %d rows", perDay*martDays), fulls, "s")
	b.atMost("against the same INSERT … SELECT by hand", againstHand, "times", 1.3)
	b.note("their build after a late file for one day", lates, "s")
	b.atMost("against the full build", lateShare, "%", 5)
	return nil
}

func (s *site) martHasAllTxns(ctx context.Context) error {
	var same bool
	err := s.Warehouse.One(ctx, "SELECT toBool(ifNull((SELECT (toInt64(count()), sum(amount)) FROM txns) = (SELECT (sum(txns), sum(amount)) FROM device_days), 0))", &same)
	if err == nil && !same {
		return errors.New("device_days does not add up to the transactions")
	}
	return err
}

// benchIdleModels times a run that finds nothing new for 30 feeds, without models and with 100 that are not stale.
func benchIdleModels(ctx context.Context, b *bench) error {
	const feeds, models, runs = 30, 100, 10
	var sites [2]*site
	for side := range sites {
		files := map[string]string{}
		for n := range feeds {
			files[fmt.Sprintf("inbox/f%d.csv", n)] = "day,amount\n2024-03-01,1\n"
			files[fmt.Sprintf("feeds/f%d.yaml", n)] = fmt.Sprintf("source: {files: inbox/f%d.csv}\ncolumns: [{name: day, type: date}, {name: amount, type: int}]\ntime: day", n)
		}
		for n := range models * side {
			input := fmt.Sprint("f", n)
			if n >= feeds {
				input = fmt.Sprint("m", n-feeds)
			}
			files[fmt.Sprintf("models/m%d.sql", n)] = "SELECT day, sum(amount) AS amount FROM " + input + " GROUP BY day"
			files[fmt.Sprintf("models/m%d.yaml", n)] = fmt.Sprintf("time: day\nkey: day\nincremental: {%s: 0d}", input)
		}
		s, err := b.newSite(ctx, files)
		if err != nil {
			return err
		}
		defer s.close()
		rows := int64(feeds + models*side)
		if _, err := s.load(ctx, control.Counts{Read: rows, Loaded: rows}, "run"); err != nil {
			return err
		}
		sites[side] = s
	}
	var plain, added []float64
	for range b.rounds {
		var seconds [2]float64
		for i := range 2 * runs {
			used, err := sites[i%2].decant(ctx, "run")
			if err != nil {
				return err
			} else if strings.Contains(string(used.stdout), "feed") {
				return fmt.Errorf("a run with nothing new made batches: %s", used.stdout)
			}
			seconds[i%2] += used.seconds / runs
		}
		plain, added = append(plain, seconds[0]), append(added, 100*(seconds[1]/seconds[0]-1))
	}
	b.note(fmt.Sprintf("a run of %d feeds with nothing new", feeds), plain, "s")
	b.atMost(fmt.Sprintf("%d models that are not stale add", models), added, "%", 20)
	return nil
}
