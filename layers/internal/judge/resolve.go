package judge

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/transform"
)

// decisionsInBlock bounds what the loader holds of them.
const decisionsInBlock = 1 << 15

// resolve streams the rows of a transform.Known query through a resolver, and its decisions into a table.
func (w *decisionWriter) resolve(ctx context.Context, client *warehouse.Client, known string, resolver *dated.Resolver, into warehouse.Table) error {
	end := io.EOF
	next, stop := iter.Pull(func(yield func(warehouse.Block) bool) {
		flush := func() error {
			if w.vectors[0].Rows() > 0 && !yield(client.BlockOf(w.vectors)) {
				return context.Canceled
			}
			for _, vector := range w.vectors {
				vector.Reset()
			}
			return nil
		}
		err := eachKey(ctx, client, known, func(key [2]int64, rows []*dated.Row) error {
			if w.add(key, resolver.Resolve(rows)); w.vectors[0].Rows() < decisionsInBlock {
				return nil
			}
			return flush()
		})
		if err == nil {
			err = flush()
		}
		if err != nil {
			end = errors.New(err.Error()) // a wrapped io.EOF would pass for the end of the decisions
		}
	})
	defer stop()
	return client.Insert(ctx, into, func() (warehouse.Block, error) {
		if block, more := next(); more {
			return block, nil
		}
		return warehouse.Block{}, end
	})
}

// numbersAndText describes columns of whole numbers, with one of text at the end.
func numbersAndText(names []string) []project.Field {
	fields := make([]project.Field, len(names))
	for i, name := range names {
		fields[i] = project.Field{Name: name, Type: coltype.Int, Required: true}
	}
	fields[len(fields)-1].Type = coltype.String
	return fields
}

func packed(place control.Place) int64 { return int64(place.Attempt)<<32 | int64(place.File) }

func unpacked(number int64) control.Place {
	return control.Place{Attempt: uint32(number >> 32), File: uint32(number)}
}

// eachKey calls visit with the rows of each key. They are good until it returns.
func eachKey(ctx context.Context, w *warehouse.Client, known string, visit func(key [2]int64, rows []*dated.Row) error) error {
	var key [2]int64
	var rows []*dated.Row
	var numbers []int64
	whole := false
	err := w.EachBlock(ctx, known, numbersAndText(transform.KnownColumns), func(vectors []*warehouse.Vector) error {
		width, count := len(vectors)-1, vectors[0].Rows()
		numbers = append(numbers[:0], make([]int64, width*count)...)
		for at, vector := range vectors[:width] {
			for value := range vector.All() {
				numbers[at], at = int64(binary.LittleEndian.Uint64(value)), at+width
			}
		}
		n := numbers
		for version := range vectors[width].All() {
			if whole = n[2] < 0; len(rows) > 0 && (whole || key != [2]int64(n)) {
				if err := visit(key, rows); err != nil {
					return err
				}
				rows = rows[:0]
			}
			row := &dated.Row{
				Kind: dated.Kind(n[2]), Says: dated.Saying(n[3]), Place: unpacked(n[4]), Number: uint64(n[5]), Origin: unpacked(n[6]), OriginRow: uint64(n[7]),
				Hash: uint64(n[8]), Span: dated.Span{From: dated.Day(n[9]), To: dated.Day(n[10])}, Time: n[11],
			}
			if len(version) > 0 {
				number, err := decimal.NewFromString(string(version))
				if err != nil {
					return err
				}
				row.Version = &number
			}
			key, rows, n = [2]int64(n), append(rows, row), n[width:]
		}
		return nil
	})
	if err == nil && !whole {
		return message.Error("day.ranking_cut_short")
	}
	return err
}

// decisionWriter lays decisions out as transform.DecisionColumns, and counts those of each action.
type decisionWriter struct {
	vectors []*warehouse.Vector
	counts  map[dated.Action]int64
	copies  int64
}

func newDecisionWriter() *decisionWriter {
	return &decisionWriter{vectors: warehouse.Vectors(numbersAndText(transform.DecisionColumns)), counts: map[dated.Action]int64{}}
}

func (w *decisionWriter) add(key [2]int64, decisions []dated.Decision) {
	for _, d := range decisions {
		w.counts[d.Action]++
		other, otherNumber, version := d.Origin, d.OriginRow, ""
		var number, low, high, hash int64
		if d.Met != nil {
			other, otherNumber = d.Met.Place, d.Met.Number
		}
		switch d.Action {
		case dated.SetsAside, dated.Copies:
			w.copies++
			number = feedtable.FirstCopy + w.copies
			fallthrough
		case dated.Claims:
			low, high, hash = key[0], key[1], int64(d.Row.Hash)
			if d.Row.Version != nil {
				version = d.Row.Version.String()
			}
		default:
		}
		var bytes [8]byte
		for i, value := range [...]int64{
			int64(d.Action), packed(d.Row.Place), int64(d.Row.Number), int64(d.By), number, int64(d.From), int64(d.To),
			packed(other), int64(otherNumber), d.Row.Time, low, high, hash, int64(d.Row.Says),
		} {
			binary.LittleEndian.PutUint64(bytes[:], uint64(value))
			w.vectors[i].AppendNumbers(bytes[:])
		}
		w.vectors[len(w.vectors)-1].Append([]byte(version), false)
	}
}
