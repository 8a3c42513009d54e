package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { benchmarks["small-batches"] = benchSmallBatches }

const packetsPerBatch = 5

// trickle is a stream that is loaded as `serve` does it, a few packets at a time.
type trickle struct {
	*site
	app     *app.App
	load    func(context.Context) ([]*control.Batch, error)
	batches int
}

func (b *bench) newTrickle(ctx context.Context) (*trickle, error) {
	s, err := b.newSite(ctx, waterProject("0"))
	if err != nil {
		return nil, err
	}
	a, err := s.open(ctx)
	if err != nil {
		s.close()
		return nil, err
	}
	return &trickle{site: s, app: a, load: a.Loader.Follow(a.Project.Feeds[1])}, nil
}

// step gives the seconds that one more batch took.
func (t *trickle) step(ctx context.Context) (float64, error) {
	spool, err := stream.Open(t.app.Project, t.app.Project.Feeds[1], func(string) {})
	if err != nil {
		return 0, err
	}
	at := time.Date(2024, 3, 5, 20, 0, 5*t.batches, 0, time.UTC).Format("20060102150405")
	for device := range packetsPerBatch {
		packet := hj212.Frame(fmt.Appendf(nil, "ST=32;CN=2011;MN=%d;CP=&&DataTime=%s;%s&&", device, at, factorsAt(t.batches)), hj212.Standard)
		spool.Append(&stream.Entry{Message: ingest.Message{Body: packet[:len(packet)-2]}})
	}
	if err := spool.Close(); err != nil {
		return 0, err
	}
	start := time.Now()
	batches, err := t.load(ctx)
	t.batches++
	if err == nil && (len(batches) == 0 || batches[len(batches)-1].Counts.Loaded != packetsPerBatch*factorsPerPacket) {
		err = fmt.Errorf("batch %d did not load its readings", t.batches)
	}
	return time.Since(start).Seconds(), err
}

// footprint is the active parts, and the megabytes of ClickHouse and of this process's heap.
// ClickHouse's are what the kernel has given it, without mapped files: its own count drifts.
func (t *trickle) footprint(ctx context.Context) (parts, engine, heap float64, err error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	err = t.Warehouse.One(ctx, `SELECT toFloat64(count()), assumeNotNull((
			SELECT toFloat64(extract(raw_blob, 'RssAnon:\\s*(\\d+)')) * 1024 / 1e6 FROM file('/proc/self/status', RawBLOB)))
		FROM system.parts WHERE active`, &parts, &engine)
	return parts, engine, float64(stats.HeapAlloc) / 1e6, err
}

// benchSmallBatches compares a feed after 5,000 batches with itself after 500. Time is compared with a young feed's, in turns.
func benchSmallBatches(ctx context.Context, b *bench) error {
	old, err := b.newTrickle(ctx)
	if err != nil {
		return err
	}
	defer old.close()
	total := max(b.rows(5000), 100)
	// The samples are of the second tenth of the run, and of the last.
	var parts, engine, heap [2][]float64
	for old.batches < total {
		if _, err := old.step(ctx); err != nil {
			return err
		}
		if tenth := (old.batches - 1) * 10 / total; (tenth == 1 || tenth == 9) && old.batches%(total/100) == 0 {
			p, e, h, err := old.footprint(ctx)
			if err != nil {
				return err
			}
			parts[tenth/9], engine[tenth/9], heap[tenth/9] = append(parts[tenth/9], p), append(engine[tenth/9], e), append(heap[tenth/9], h)
		}
	}
	young, err := b.newTrickle(ctx)
	if err != nil {
		return err
	}
	defer young.close()
	// A round has ten batches of each, since one in ten tests a larger sample.
	var seconds, ratios []float64
	for range 5 {
		var late, early float64
		for range 10 {
			one, err := old.step(ctx)
			other, failure := young.step(ctx)
			if err := errors.Join(err, failure); err != nil {
				return err
			}
			late, early = late+one, early+other
		}
		seconds, ratios = append(seconds, late/10), append(ratios, late/early)
	}
	if got, err := readingsIn(ctx, old.app); err != nil || got != int64(old.batches*packetsPerBatch*factorsPerPacket) {
		return errors.Join(err, fmt.Errorf("the KPI has %d readings after %d batches", got, old.batches))
	}
	b.note(fmt.Sprintf("a batch of %d readings, after %d of them", packetsPerBatch*factorsPerPacket, total), seconds, "s")
	b.atMost("against a young feed's", ratios, "times", 1.3)
	for _, figure := range []struct {
		what, unit string
		samples    [2][]float64
	}{{"active parts", "parts", parts}, {"ClickHouse's memory", "MB", engine}, {"the loader's heap", "MB", heap}} {
		b.note(figure.what+" in the last tenth", figure.samples[1], figure.unit)
		b.atMost("against the second tenth", []float64{median(figure.samples[1]) / median(figure.samples[0])}, "times", 1.3)
	}
	return nil
}
