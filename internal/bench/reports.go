package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

func init() { benchmarks["reports"] = benchReports }

const (
	reportCopies   = 500
	reportSections = `sections:
  - {title: Outlets, kpi: cash, by: [device_id], compare: [pop], sort: -total, top: 10, chart: bar}
  - {title: Large items, sql: "SELECT txn_id, at, device_id, amount FROM cards WHERE toDate(at) BETWEEN {from:Date} AND {to:Date} ORDER BY amount DESC LIMIT 20"}
  - {title: Data quality, quality: [cards]}
`
)

// benchReports compares a report for each of 500 organisations with the same report as one copy.
func benchReports(ctx context.Context, b *bench) error {
	files := cardProject()
	var devices strings.Builder
	for i := range cardDevices {
		fmt.Fprintf(&devices, "D%05d,O%03d\n", i, i%reportCopies)
	}
	files["reference/devices.csv"] = "device_id,org_id\n" + devices.String()
	files["kpis/cash.yaml"] = "feed: cards\ndimensions: [org_id, device_id]\nmeasures: [{name: total, sum: amount}, {name: txns, count: '*'}]"
	files["reports/one.yaml"], files["reports/each.yaml"] = reportSections, "for_each: org_id\n"+reportSections
	files["reports/sums.yaml"] = strings.Replace(files["reports/each.yaml"], "txn_id, at, device_id, amount FROM", "channel, sum(amount) AS amount FROM", 1)
	files["reports/sums.yaml"] = strings.Replace(files["reports/sums.yaml"], "ORDER BY", "GROUP BY channel ORDER BY", 1)
	s, err := b.newSite(ctx, files)
	if err != nil {
		return err
	}
	defer s.close()
	if err := os.Mkdir(filepath.Join(s.dir, "inbox"), 0o755); err != nil {
		return err
	} else if _, err := (cards{rows: b.rows(1_000_000), from: newYear, days: 10}).write(filepath.Join(s.dir, "inbox", "cards.csv")); err != nil {
		return err
	} else if _, err := s.decant(ctx, "run"); err != nil {
		return err
	}
	seconds := map[string][]float64{}
	var each, sums, memory []float64
	for round := range b.rounds {
		for name, copies := range map[string]int{"one": 1, "each": reportCopies, "sums": reportCopies} {
			used, err := s.makeReport(ctx, name, copies)
			if err != nil {
				return err
			}
			seconds[name], memory = append(seconds[name], used.seconds), append(memory, used.megabytes)
		}
		each, sums = append(each, seconds["each"][round]/seconds["one"][round]), append(sums, seconds["sums"][round]/seconds["one"][round])
	}
	b.note("one copy of three sections", seconds["one"], "s")
	b.atMost("500 copies, against one", each, "times", 25)
	b.note("the same with a query that sums, and so runs for each copy", sums, "times")
	b.note("peak memory", []float64{slices.Max(memory)}, "MB")
	return nil
}

// makeReport demands so many workbooks, of which the last has its ten outlets.
func (s *site) makeReport(ctx context.Context, name string, copies int) (usage, error) {
	used, err := s.decant(ctx, "report", "run", name, "--date", "2024-01-09")
	if err != nil {
		return used, err
	}
	var made []struct{ Path string }
	if err := json.Unmarshal(used.stdout, &made); err != nil || len(made) != copies {
		return used, errors.Join(err, fmt.Errorf("%s has %d copies, and should have %d", name, len(made), copies))
	}
	book, err := excelize.OpenFile(filepath.Join(s.dir, made[copies-1].Path))
	if err != nil {
		return used, err
	}
	const headRows = 4
	rows, err := book.GetRows("Outlets")
	if err == nil && len(rows) != headRows+10 {
		err = fmt.Errorf("%s has the rows %q", name, rows)
	}
	return used, errors.Join(err, book.Close())
}
