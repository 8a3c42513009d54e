package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func init() { benchmarks["history"] = benchHistory }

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
	all := accounts{b.rows(50_000) * 100, project.SCD2}
	s, err := b.newSite(ctx, all.project())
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
	b.note(fmt.Sprintf("first load of %d accounts", all.count), firsts, "s")
	b.atMost("a day with 1% changed after 30, against that", atEnd, "times", 1.3)
	b.atMost("a late day in the middle, against a day at the end", late, "times", 2)
	b.atMost("the loader's peak memory", []float64{slices.Max(memory)}, "MB", 300)
	b.atMost("ClickHouse's peak memory", []float64{peak}, "MB", 1800)
	b.atMost("the space of 30 days, against the first", []float64{sizes[1] / sizes[0]}, "times", 2)
	return err
}

func (b *bench) firstSnapshot(ctx context.Context, all accounts) (usage, error) {
	s, err := b.newSite(ctx, all.project())
	if err != nil {
		return usage{}, err
	}
	defer s.close()
	return all.deliver(ctx, s, 0, -1)
}
