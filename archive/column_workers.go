package archive

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// columnWorkers work on several columns of a block at once. Their number is bounded, since each needs a compressor's memory.
// Those that took longest so far go first, so that no core waits long for another at a block's end.
type columnWorkers []columnCost

type columnCost struct {
	index int
	took  time.Duration
}

func (c *columnWorkers) each(vectors []*warehouse.Vector, work func(index int, vector *warehouse.Vector) error) error {
	for len(*c) < len(vectors) {
		*c = append(*c, columnCost{index: len(*c)})
	}
	slices.SortFunc(*c, func(a, b columnCost) int { return cmp.Compare(b.took, a.took) })
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i := range *c {
		workers.Go(func() error {
			column, start := &(*c)[i], time.Now()
			defer func() { column.took += time.Since(start) }()
			return work(column.index, vectors[column.index])
		})
	}
	return workers.Wait()
}
