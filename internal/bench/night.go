package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func init() { benchmarks["night"] = benchNight }

const (
	nightRows = 1000
	// nightPairs is how many codes, and how many amounts, follow the key and the time.
	nightPairs = 9
)

// smallFeeds is a site of many keyed feeds, with a KPI on each third.
type smallFeeds struct {
	*site
	feeds, nights int
}

func (b *bench) newSmallFeeds(ctx context.Context, feeds int) (*smallFeeds, error) {
	columns := "{name: id, type: int}, {name: at, type: datetime}"
	for n := range nightPairs {
		columns += fmt.Sprintf(", {name: code%d, type: string}, {name: amount%[1]d, type: decimal, scale: 2}", n)
	}
	files := map[string]string{}
	for n := range feeds {
		files[fmt.Sprintf("feeds/f%d.yaml", n)] = fmt.Sprintf("source: {files: inbox/f%d/*.csv}\ncolumns: [%s]\nkey: id\ntime: at", n, columns)
		if n%3 == 0 {
			files[fmt.Sprintf("kpis/k%d.yaml", n)] = fmt.Sprintf("feed: f%d\ndimensions: [code0]\nmeasures: [{name: total, sum: amount0}]", n)
		}
	}
	s, err := b.newSite(ctx, files)
	return &smallFeeds{site: s, feeds: feeds}, err
}

func (s *smallFeeds) file(feed int) string { return fmt.Sprintf("inbox/f%d/%d.csv", feed, s.nights) }

// deliver gives each feed a file of new keys.
func (s *smallFeeds) deliver() error {
	s.nights++
	var text strings.Builder
	text.WriteString("id,at")
	for n := range nightPairs {
		fmt.Fprintf(&text, ",code%d,amount%[1]d", n)
	}
	for row := range nightRows {
		fmt.Fprintf(&text, "\n%d,%s", s.nights*nightRows+row, newYear.AddDate(0, 0, s.nights).Add(time.Duration(row)*time.Minute).Format(time.DateTime))
		for n := range nightPairs {
			fmt.Fprintf(&text, ",C%d,%d.%02d", row%(7+n), row*7919%5000, (row+n)%100)
		}
	}
	files := map[string]string{}
	for n := range s.feeds {
		files[s.file(n)] = text.String() + "\n"
	}
	return s.write(files)
}

// night delivers and loads a file for each feed.
func (s *smallFeeds) night(ctx context.Context) (usage, error) {
	if err := s.deliver(); err != nil {
		return usage{}, err
	}
	rows := int64(s.feeds * nightRows)
	return s.load(ctx, control.Counts{Read: rows, Loaded: rows}, "run")
}

// plainNight times ClickHouse's own load of the last night's files, one after another, into tables that are as durable as DW's.
func (s *smallFeeds) plainNight(ctx context.Context) (seconds float64, err error) {
	columns := "id Int64, at DateTime('Asia/Shanghai')"
	for n := range nightPairs {
		columns += fmt.Sprintf(", code%d String, amount%[1]d Decimal(18, 2)", n)
	}
	for n := 0; n < s.feeds && err == nil; n++ {
		table := warehouse.Table{Database: s.Warehouse.STG, Name: fmt.Sprint("plain", n)}
		err = s.Warehouse.Exec(ctx, feedtable.Create(table, fmt.Sprintf("(%s) ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY at SETTINGS %s", columns, feedtable.Durable)))
		start := time.Now()
		err = errors.Join(err, s.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT * FROM file(%s, CSVWithNames, %s)",
			table, warehouse.Text(filepath.Join(s.dir, s.file(n))), warehouse.Text(columns))))
		seconds += time.Since(start).Seconds()
		if rows, fault := s.Warehouse.Count(ctx, table.String()); fault != nil || rows != nightRows {
			return 0, errors.Join(err, fault, fmt.Errorf("the plain INSERT stored %d of %d rows", rows, nightRows))
		}
		err = errors.Join(err, s.Warehouse.Exec(ctx, warehouse.Drop(table)))
	}
	return seconds, err
}

// statementsOf counts those that ClickHouse was sent by a command that traced them.
func statementsOf(used usage) float64 {
	return float64(bytes.Count(append([]byte("\n"), used.stderr...), []byte("\n-- ")))
}

// benchNight loads 300 small feeds night after night, and then finds nothing new for them.
func benchNight(ctx context.Context, b *bench) error {
	few, err := b.newSmallFeeds(ctx, max(3, b.rows(30)))
	if err != nil {
		return err
	}
	defer few.close()
	many, err := b.newSmallFeeds(ctx, 10*few.feeds)
	if err != nil {
		return err
	}
	defer many.close()
	many.env, few.env = []string{"DECANT_TRACE=1"}, []string{"DECANT_TRACE=1"}
	_, err = few.night(ctx)
	first, fault := many.night(ctx)
	if err := errors.Join(err, fault); err != nil {
		return err
	}
	var plains, nights, againstPlain, statements, idles, idleShare, idleStatements, validation []float64
	for range b.rounds {
		night, err := many.night(ctx)
		plain, fault := many.plainNight(ctx)
		var used [4]usage
		for i, s := range []*smallFeeds{many, few} {
			if err = errors.Join(err, fault); err == nil {
				used[i], err = s.load(ctx, control.Counts{}, "run")
				used[2+i], fault = s.decant(ctx, "validate")
			}
		}
		if err := errors.Join(err, fault); err != nil {
			return err
		}
		plains, nights, againstPlain = append(plains, plain), append(nights, night.seconds), append(againstPlain, night.seconds/plain)
		statements, idles = append(statements, statementsOf(night)/float64(many.feeds)), append(idles, used[0].seconds)
		idleShare = append(idleShare, 100*used[0].seconds/night.seconds)
		idleStatements = append(idleStatements, (statementsOf(used[0])-statementsOf(used[1]))/float64(many.feeds-few.feeds))
		validation = append(validation, used[2].seconds/used[3].seconds)
	}
	b.note(fmt.Sprintf("the first night of %d feeds, which makes their tables", many.feeds), []float64{first.seconds}, "s")
	b.note("its statements for each feed", []float64{statementsOf(first) / float64(many.feeds)}, "")
	b.note("plain INSERTs of a night's files, with fsync", plains, "s")
	b.note("a later night", nights, "s")
	b.atMost("against the plain INSERTs", againstPlain, "times", 4)
	b.atMost("its statements for each feed", statements, "", 15)
	b.note("a run with nothing new", idles, "s")
	b.atMost("against that night", idleShare, "%", 2)
	b.atMost("its statements for each further feed", idleStatements, "", 0)
	b.atMost(fmt.Sprintf("validate, against %d feeds", few.feeds), validation, "times", 10)
	return nil
}
