package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/decant-etl/decant/archive"
)

func init() { benchmarks["backup"] = benchBackup }

// cost is the bytes that backups stored, and those that Decant and ClickHouse read for them.
type cost struct{ stored, read float64 }

func (c cost) plus(other cost) cost { return cost{c.stored + other.stored, c.read + other.read} }

// benchBackup adds two weeks of nights to five years of cards, and backs each up. The keys have no order, so merges mix new ones with the old.
// A night's data is one day's share of the first backup.
func benchBackup(ctx context.Context, b *bench) error {
	const days, nights = 1826, 14
	perNight, start := b.rows(20_000), time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -nights)
	loads := []cards{{rows: days * perNight, from: start.AddDate(0, 0, -days), days: days, scrambled: true}}
	for i := range nights {
		loads = append(loads, cards{first: (days + i) * perNight, rows: perNight, from: start.AddDate(0, 0, i), days: 1, scrambled: true})
	}
	costs, err := b.backUpEach(ctx, loads...)
	if err != nil {
		return err
	}
	var all cost
	for _, c := range costs[1:] {
		all = all.plus(c)
	}
	b.note(fmt.Sprintf("the first backup, of %d rows, stores", days*perNight), []float64{costs[0].stored / 1e6}, "MB")
	b.note(fmt.Sprintf("a night of %d rows then stores, on average", perNight), []float64{all.stored / nights / 1e6}, "MB")
	b.atMost("that against a day's share of the first backup", []float64{all.stored / nights / (costs[0].stored / days)}, "times", 1.5)
	b.atMost("the bytes that it reads, against a day's share", []float64{all.read / nights / (costs[0].read / days)}, "times", 5)
	return nil
}

// backUpEach loads files into a new project, takes a backup after each, and proves the last.
func (b *bench) backUpEach(ctx context.Context, loads ...cards) (costs []cost, err error) {
	s, err := b.newCardSite(ctx, cardProject())
	if err != nil {
		return nil, err
	}
	defer s.close()
	s.env = []string{archive.PassphraseVariable + "=that of a benchmark"}
	for i, load := range loads {
		path := filepath.Join(b.dir, fmt.Sprintf("cards-%d.csv", i))
		want, err := load.write(path)
		if err == nil {
			_, err = s.load(ctx, want.Counts, "load", "cards", path)
		}
		if err := errors.Join(err, os.Remove(path), s.awaitMerges(ctx)); err != nil {
			return nil, err
		}
		c, err := s.backUp(ctx)
		if err != nil {
			return nil, err
		}
		costs = append(costs, c)
	}
	_, err = s.decant(ctx, "backup", "verify")
	return costs, err
}

func (s *site) backUp(ctx context.Context) (cost, error) {
	before, err := s.bytesRead(ctx)
	if err != nil {
		return cost{}, err
	}
	used, err := s.decant(ctx, "backup")
	if err != nil {
		return cost{}, err
	}
	var backups []struct {
		Added float64 `json:"new_bytes"`
	}
	after, err := s.bytesRead(ctx)
	if err := errors.Join(err, json.Unmarshal(used.stdout, &backups)); err != nil {
		return cost{}, err
	}
	return cost{backups[0].Added, after - before}, nil
}

// bytesRead adds what ClickHouse has read of its parts to what the commands that have ended read from files and sockets, the ledger included.
func (s *site) bytesRead(ctx context.Context) (float64, error) {
	var engine, commands float64
	counters, err := os.ReadFile("/proc/self/io")
	if err == nil {
		_, err = fmt.Sscanf(string(counters), "rchar: %f", &commands)
	}
	err = errors.Join(err, s.Warehouse.One(ctx, "SELECT toFloat64(sum(value)) FROM system.events WHERE event = 'ReadCompressedBytes'", &engine))
	return engine + commands, err
}
