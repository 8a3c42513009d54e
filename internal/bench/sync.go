package main

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
)

func init() { benchmarks["sync"] = benchSync }

// benchSync delivers a daily snapshot for 30 days and more. The first and the last days each take turns with a first load.
func benchSync(ctx context.Context, b *bench) error {
	const days = 30
	all := accounts{b.rows(60_000) * 100, project.Sync}
	s, err := b.newSite(ctx, all.project())
	if err != nil {
		return err
	}
	defer s.close()
	var firsts, ratios []float64
	for day := range max(days, b.rounds+1) + b.rounds {
		used, err := all.deliver(ctx, s, day, day-1)
		if err != nil {
			return err
		}
		if day == 0 || b.rounds < day && day < days {
			continue
		}
		first, err := b.firstSnapshot(ctx, all)
		if err != nil {
			return err
		}
		firsts, ratios = append(firsts, first.seconds), append(ratios, used.seconds/first.seconds)
	}
	b.note(fmt.Sprintf("first load of %d accounts", all.count), firsts, "s")
	b.atMost("one of the next days, with 1% changed, against that", ratios[:b.rounds], "times", 1)
	b.atMost("such a day after 30, against that", ratios[b.rounds:], "times", 1)
	return nil
}
