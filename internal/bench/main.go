// Command bench measures speed and memory on real stores. It runs from the repository's root, after `make build`.
//
// A machine's speed drifts, so each figure is a ratio of runs that took turns, and each run's result is checked.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/embedded"
)

// benchmarks has each benchmark by its name. Each registers itself from its own file.
var benchmarks = map[string]func(context.Context, *bench) error{}

// bench is one benchmark's run.
type bench struct {
	name string
	// dir is removed when the benchmark ends.
	dir    string
	scale  float64
	rounds int
	missed bool
}

func main() {
	embedded.Dispatch()
	scale := flag.Float64("scale", 1, "multiply every number of rows; the targets are set for 1")
	rounds := flag.Int("rounds", 3, "paired runs to take the median of")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(benchmarks))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	fmt.Printf("%d cores, %s/%s, scale %g, %d rounds\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, *scale, *rounds)
	status := 0
	for _, name := range names {
		b := &bench{name: name, scale: *scale, rounds: max(1, *rounds)}
		if err := b.run(ctx); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
			status = 1
		} else if b.missed {
			status = 1
		}
	}
	stop()
	os.Exit(status)
}

func (b *bench) run(ctx context.Context) (err error) {
	measure := benchmarks[b.name]
	if measure == nil {
		return project.AsUsage(project.UnknownName("noun.benchmark", b.name, slices.Sorted(maps.Keys(benchmarks))))
	}
	if b.dir, err = os.MkdirTemp("", "decant-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	fmt.Printf("\n%s\n", b.name)
	return measure(ctx, b)
}

// rows scales a number of rows.
func (b *bench) rows(n int) int { return max(1, int(float64(n)*b.scale)) }

// note prints a figure that has no target.
func (b *bench) note(what string, samples []float64, unit string) {
	fmt.Printf("  %-58s %s\n", what, medianAndRange(samples, unit))
}

// atMost prints a figure beside its target. A median past the target fails the command.
func (b *bench) atMost(what string, samples []float64, unit string, target float64) {
	verdict := "met"
	if median(samples) > target {
		verdict, b.missed = "MISSED", true
	}
	fmt.Printf("  %-58s %s; at most %g: %s\n", what, medianAndRange(samples, unit), target, verdict)
}

func medianAndRange(samples []float64, unit string) string {
	if len(samples) == 1 {
		return fmt.Sprintf("%.3g %s", samples[0], unit)
	}
	return fmt.Sprintf("%.3g %s (%.3g to %.3g)", median(samples), unit, slices.Min(samples), slices.Max(samples))
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
