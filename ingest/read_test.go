package ingest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

// sales is the feed that most tests read, and cleanSales what each spelling of its file must give.
const sales = `
columns:
  - {name: id, type: string}
  - {name: day, type: date}
  - {name: amount, type: decimal, scale: 2}
`

var cleanSales = []string{"A1|2024-03-05|1234.5", "A2|2024-03-06|-7"}

func feedOf(t testing.TB, definition string) *project.Feed {
	t.Helper()
	return testenv.New(t, testenv.Files{project.File: "timezone: Europe/Rome", "feeds/f.yaml": definition}).Load().Feeds[0]
}

// row is a row of a block, as text.
type row struct {
	number, line uint64
	fault        Fault
	values       []string
	// problems has the column, rule, text and encoded message of each.
	problems [][4]string
	received map[uint16]string
}

// String gives a good row's values, and a bad row's line and first problem.
func (r row) String() string {
	if r.fault != 0 {
		return fmt.Sprintf("line %d %s", r.line, strings.TrimSpace(r.problems[0][0]+" "+r.problems[0][1]))
	}
	return strings.Join(r.values, "|")
}

type result struct {
	t    testing.TB
	rows []row
	Tally
}

func read(t testing.TB, definition, name, content string) result {
	t.Helper()
	return readPath(t, feedOf(t, definition), name, saved(t, name, content))
}

func readPath(t testing.TB, feed *project.Feed, name, path string) result {
	t.Helper()
	return readInput(t, feed, Input{Name: name, Path: path})
}

func readInput(t testing.TB, feed *project.Feed, input Input) result {
	t.Helper()
	r := result{t: t}
	var mu sync.Mutex
	insert := func(_ context.Context, next func() (warehouse.Block, error)) error {
		for {
			block, err := next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			mu.Lock()
			r.rows = append(r.rows, decode(feed, block)...)
			mu.Unlock()
		}
	}
	tallies, err := Read(t.Context(), feed, []Input{input}, Options{Insert: insert})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(r.rows, func(a, b row) int { return cmp.Compare(a.number, b.number) })
	r.Tally = tallies[0]
	if r.Read != int64(len(r.rows)) {
		t.Errorf("%d rows were counted, and %d sent", r.Read, len(r.rows))
	}
	for i := 1; i < len(r.rows); i++ {
		if r.rows[i].number == r.rows[i-1].number {
			t.Fatalf("two rows have the number %d", r.rows[i].number)
		}
	}
	return r
}

// wireReader takes values off a stream of a block.
type wireReader []byte

func (w *wireReader) take(size int) []byte {
	taken := (*w)[:size]
	*w = (*w)[size:]
	return taken
}

func (w *wireReader) uint64() uint64 { return binary.LittleEndian.Uint64(w.take(8)) }

func (w *wireReader) text() string { return string((*packed)(w).text()) }

func (w *wireReader) value(column *project.Column, zone *time.Location) string {
	switch column.Type {
	case coltype.String:
		return w.text()
	case coltype.Bool:
		return fmt.Sprint(w.take(1)[0] == 1)
	case coltype.Float:
		return fmt.Sprint(math.Float64frombits(w.uint64()))
	case coltype.Date:
		return time.Unix(int64(int32(binary.LittleEndian.Uint32(w.take(4))))*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case coltype.DateTime:
		return time.UnixMicro(int64(w.uint64())).In(zone).Format(time.RFC3339Nano)
	}
	low := w.uint64()
	digits := big.NewInt(int64(low))
	if column.Precision > 18 {
		digits.Add(digits.Lsh(big.NewInt(int64(w.uint64())), 64), new(big.Int).SetUint64(low))
	}
	return decimal.NewFromBigInt(digits, int32(-column.Scale)).String()
}

func decode(feed *project.Feed, block warehouse.Block) []row {
	var streams []wireReader
	for _, column := range block.Columns {
		for _, stream := range column.Streams {
			streams = append(streams, stream)
		}
	}
	rows := make([]row, block.Rows)
	var problems, received uint64
	for i := range rows {
		r := row{number: streams[streamRow].uint64(), line: streams[streamLine].uint64(), fault: Fault(streams[streamFault].take(1)[0])}
		for end := streams[streamProblemEnds].uint64(); problems < end; problems++ {
			r.problems = append(r.problems, [4]string{streams[streamProblemColumns].text(), streams[streamProblemRules].text(), streams[streamProblemMessages].text(), streams[streamProblemCodes].text()})
		}
		r.received = map[uint16]string{}
		for end := streams[streamReceivedEnds].uint64(); received < end; received++ {
			r.received[binary.LittleEndian.Uint16(streams[streamReceivedKeys].take(2))] = streams[streamReceivedTexts].text()
		}
		for c, column := range feed.Columns {
			value := streams[streamCount+2*c+1].value(column, feed.Zone)
			if streams[streamCount+2*c].take(1)[0] == 1 {
				value = "null"
			}
			r.values = append(r.values, value)
		}
		rows[i] = r
	}
	return rows
}

// gives demands the rows, as their String.
func (r result) gives(want ...string) result {
	r.t.Helper()
	got := make([]string, len(r.rows))
	for i, row := range r.rows {
		got[i] = row.String()
	}
	if r.Err != nil || !slices.Equal(got, want) {
		r.t.Errorf("error %v\n got: %.80q\nwant: %.80q", r.Err, got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
	return r
}

// fails demands that the file fails whole, with these pieces in the message.
func (r result) fails(pieces ...string) {
	r.t.Helper()
	for _, piece := range pieces {
		if r.Err == nil || !strings.Contains(r.Err.Error(), piece) {
			r.t.Errorf("error = %v after %d rows, want one with %q", r.Err, len(r.rows), piece)
		}
	}
}

// notes demands a piece of text in the notices.
func (r result) notes(piece string) result {
	r.t.Helper()
	if !strings.Contains(strings.Join(r.Details.Notices, "\n"), piece) {
		r.t.Errorf("notices = %q, want %q", r.Details.Notices, piece)
	}
	return r
}

// each runs a check on each case, under its name.
func each(t *testing.T, cases map[string]string, check func(t *testing.T, content string)) {
	for name, content := range cases {
		t.Run(name, func(t *testing.T) { check(t, content) })
	}
}

func gzipped(content string) string {
	var packed bytes.Buffer
	stream := gzip.NewWriter(&packed)
	_, _ = stream.Write([]byte(content)) // a buffer takes every write
	_ = stream.Close()
	return packed.String()
}

func saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
