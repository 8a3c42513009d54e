package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

func init() {
	for _, load := range []project.Mode{project.Sync, project.Merge, project.SCD2} {
		benchmarks["memory-"+string(load)] = func(ctx context.Context, b *bench) error {
			return benchSnapshotMemory(ctx, b, accounts{b.rows(300_000) * 100, load})
		}
	}
	benchmarks["memory-wide"] = benchWideMemory
}

// containerMegabytes is the 2 GiB that compose gives ClickHouse.
const containerMegabytes = 2147

var memorySetting = regexp.MustCompile(`<(\w*(?:memory|cache)\w*)>(\w+)</\w+>`)

// newComposeSite is newSite, with the settings of memory and caches that compose gives ClickHouse.
func (b *bench) newComposeSite(ctx context.Context, files map[string]string) (*site, error) {
	config, err := os.ReadFile("deploy/compose/clickhouse.xml")
	if err != nil {
		return nil, err
	}
	// Here the engine shares its control group, so it must count only its own memory.
	settings := strings.Join(memorySetting.FindAllString(string(config), -1), "") + "<memory_worker_use_cgroup>false</memory_worker_use_cgroup>"
	files = maps.Clone(files)
	files[filepath.Join(stores.Folder, "clickhouse/config.d/compose.xml")] = "<clickhouse>" + settings + "</clickhouse>"
	s, err := b.newSite(ctx, files)
	if err != nil {
		return nil, err
	}
	var limit uint64
	err = s.Warehouse.One(ctx, "SELECT toUInt64(value) FROM system.server_settings WHERE name = 'max_server_memory_usage'", &limit)
	if err == nil && limit > containerMegabytes*1e6 {
		err = fmt.Errorf("ClickHouse may use %d bytes, so it has not taken compose's settings", limit)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// fitsContainer reports the engine's peak since its start, once its merges are done.
func (b *bench) fitsContainer(ctx context.Context, s *site) error {
	err := s.awaitMerges(ctx)
	peak, failure := s.enginePeak()
	if err := errors.Join(err, failure); err != nil {
		return err
	}
	b.atMost("ClickHouse's peak memory, under compose's settings", []float64{peak}, "MB", containerMegabytes)
	return nil
}

// benchSnapshotMemory loads all accounts, and then all of them again with 1% changed.
func benchSnapshotMemory(ctx context.Context, b *bench, all accounts) error {
	s, err := b.newComposeSite(ctx, all.project())
	if err != nil {
		return err
	}
	defer s.close()
	for day, what := range []string{fmt.Sprintf("first load of %d accounts", all.count), "all of them again, with 1% changed"} {
		used, err := all.deliver(ctx, s, day, day-1)
		if err != nil {
			return err
		}
		b.note(what, []float64{used.seconds}, "s")
	}
	return b.fitsContainer(ctx, s)
}

// benchWideMemory also has a file of just under 500 columns, where ClickHouse by itself would take the largest buffers.
func benchWideMemory(ctx context.Context, b *bench) error {
	return errors.Join(b.loadWide(ctx, 500, int64(b.rows(3_000))*100), b.loadWide(ctx, 480, int64(b.rows(600))*100))
}

// loadWide loads a keyed file of texts and numbers, in which 1% of the rows are faulty. Its last column has numbers.
func (b *bench) loadWide(ctx context.Context, columns, rows int64) error {
	feed, header := "source: {files: inbox/*.csv}\nkey: id\ncolumns:\n  - {name: id, type: int}\n", "id"
	for column := int64(1); column < columns; column++ {
		feed += fmt.Sprintf("  - {name: c%d, type: %s}\n", column, []string{"string", "int"}[column%2])
		header += fmt.Sprint(",c", column)
	}
	s, err := b.newComposeSite(ctx, map[string]string{"feeds/wide.yaml": feed + "max_rejects: 2%\n"})
	if err != nil {
		return err
	}
	defer s.close()
	path := filepath.Join(s.dir, "wide.csv")
	if err := writeWide(path, header, columns, rows); err != nil {
		return err
	}
	want := control.Counts{Read: rows, Loaded: rows - rows/100, Rejected: rows / 100}
	used, err := s.load(ctx, want, "load", "wide", path)
	if err != nil {
		return err
	}
	if stored, err := s.Warehouse.Count(ctx, fmt.Sprintf("wide WHERE c%d = id * %[1]d %% 9973", columns-1)); err != nil {
		return err
	} else if stored != want.Loaded {
		return fmt.Errorf("DW has %d right rows, and should have %d", stored, want.Loaded)
	}
	b.note(fmt.Sprintf("load of %d rows of %d columns", rows, columns), []float64{used.seconds}, "s")
	return b.fitsContainer(ctx, s)
}

func writeWide(path, header string, columns, rows int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, line := bufio.NewWriterSize(file, 1<<20), []byte(header+"\n")
	for id := range rows {
		line = strconv.AppendInt(line, id, 10)
		for column := int64(1); column < columns; column++ {
			if line = append(line, ','); column%2 == 0 || column == 1 && id%100 == 0 {
				line = append(line, 'T')
			}
			line = strconv.AppendInt(line, id*column%9973, 10)
		}
		_, _ = out.Write(append(line, '\n')) // Flush reports it
		line = line[:0]
	}
	return errors.Join(out.Flush(), file.Close())
}
