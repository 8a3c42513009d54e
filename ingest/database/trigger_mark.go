package database

import (
	"fmt"
	"iter"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// entryRuns lists rising entry numbers briefly. A run has a step, since the servers of a MySQL cluster each count in steps of its size.
type entryRuns []entryRun

type entryRun struct{ first, last, step int64 }

const runLayout = "%d-%d/%d"

func (runs entryRuns) with(entry int64) entryRuns {
	if len(runs) > 0 {
		if run := &runs[len(runs)-1]; run.first == run.last || entry-run.last == run.step {
			run.last, run.step = entry, entry-run.last
			return runs
		}
	}
	return append(runs, entryRun{entry, entry, 1})
}

func (runs entryRuns) mark() string {
	return joined(runs, " ", func(run entryRun) string { return fmt.Sprintf(runLayout, run.first, run.last, run.step) })
}

func runsOf(mark string) (runs entryRuns, err error) {
	for text := range strings.FieldsSeq(mark) {
		var run entryRun
		if _, err := fmt.Sscanf(text, runLayout, &run.first, &run.last, &run.step); err != nil || run.step < 1 {
			return nil, message.Error("capture.mark_invalid", "text", text)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (runs entryRuns) all() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, run := range runs {
			for entry := run.first; entry <= run.last; entry += run.step {
				if !yield(entry) {
					return
				}
			}
		}
	}
}
