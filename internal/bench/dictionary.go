package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/store/control"
)

func init() { benchmarks["dict-set"] = benchDictSet }

// benchDictSet changes one entry of a large dictionary, and of one a tenth its size, in turns.
func benchDictSet(ctx context.Context, b *bench) error {
	const editsPerRound = 3
	sizes, files := []int{b.rows(100_000), b.rows(1_000_000)}, map[string]string{}
	for side, size := range sizes {
		var entries strings.Builder
		entries.WriteString("device,outlet,rate\n")
		for n := range size {
			fmt.Fprintf(&entries, "D%07d,B%03d,0.00%d\n", n, n%200, 1+n%9)
		}
		files[fmt.Sprintf("d%d.csv", side)] = entries.String()
		files[fmt.Sprintf("dictionaries/d%d.yaml", side)] = fmt.Sprintf(`source: {files: d%d.csv}
columns: [{name: device, type: string}, {name: outlet, type: string}, {name: rate, type: decimal, scale: 3}]
key: device`, side)
	}
	s, err := b.newSite(ctx, files)
	if err != nil {
		return err
	}
	defer s.close()
	rows := int64(sizes[0] + sizes[1])
	_, err = s.load(ctx, control.Counts{Read: rows, Loaded: rows}, "run")
	var large, ratios []float64
	for round := 0; round < b.rounds && err == nil; round++ {
		var seconds [2]float64
		for i := range 2 * editsPerRound {
			used, fault := s.decant(ctx, "dict", "set", fmt.Sprint("d", i%2), fmt.Sprintf("device=D%07d", round*editsPerRound+i/2), "outlet=moved")
			seconds[i%2], err = seconds[i%2]+used.seconds/editsPerRound, errors.Join(err, fault)
		}
		large, ratios = append(large, seconds[1]), append(ratios, seconds[1]/seconds[0])
	}
	for side := 0; side < len(sizes) && err == nil; side++ {
		var entries, moved uint64
		err = s.Warehouse.One(ctx, fmt.Sprintf("SELECT count(), countIf(outlet = 'moved') FROM d%d", side), &entries, &moved)
		if err == nil && (entries != uint64(sizes[side]) || moved != uint64(b.rounds*editsPerRound)) {
			err = fmt.Errorf("the dictionary of %d has %d entries, of which %d are edited", sizes[side], entries, moved)
		}
	}
	if err != nil {
		return err
	}
	b.note(fmt.Sprintf("one edit among %d entries", sizes[1]), large, "s")
	b.atMost(fmt.Sprintf("against one among %d", sizes[0]), ratios, "times", 1.5)
	return nil
}
