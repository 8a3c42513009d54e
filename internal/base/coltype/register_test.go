package coltype_test

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

// This is all that a new type takes. No other code knows of it.
func init() {
	coltype.Register("ipv4", 0, func(coltype.Size) coltype.Definition {
		return coltype.Definition{
			Parse: func(p *coltype.Parser, text []byte) *coltype.Problem {
				address, err := netip.ParseAddr(string(text))
				if err != nil || !address.Is4() {
					return &coltype.Problem{Rule: "type", Message: message.Plain("not an address")}
				}
				p.Value.Low, p.Value.Plain = uint64(binary.BigEndian.Uint32(address.AsSlice())), true
				return nil
			},
			Canonical: func(v *coltype.Value) string {
				return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(v.Low)))).String()
			},
			Literal: func(text string, _ *time.Location) (string, bool) {
				address, err := netip.ParseAddr(text)
				return text, err == nil && address.Is4()
			},
			Storage: func(string) string { return "IPv4" },
			Layout:  coltype.LayoutInt32,
			Parquet: func() parquet.Node { return parquet.Uint(32) },
		}
	})
}

func feedOf(t *testing.T, column string) *project.Feed {
	t.Helper()
	return testenv.New(t, testenv.Files{project.File: "timezone: Europe/Rome", "feeds/f.yaml": "columns: [{name: v, " + column + "}]"}).Load().Feeds[0]
}

// readColumn gives the ClickHouse type, the nulls and the data that the reader makes of a few cells.
func readColumn(t *testing.T, feed *project.Feed, cells ...string) (storage string, nulls, data []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte("n;v\n1;"+strings.Join(cells, "\n1;")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	insert := func(_ context.Context, next func() (warehouse.Block, error)) error {
		for {
			block, err := next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			last := block.Columns[len(block.Columns)-1]
			storage, nulls, data = last.Type, append(nulls, last.Streams[0]...), append(data, last.Streams[1]...)
		}
	}
	tallies, err := ingest.Read(t.Context(), feed, []ingest.Input{{Name: "a.csv", Path: path}}, ingest.Options{Insert: insert})
	if err != nil || tallies[0].Err != nil {
		t.Fatal(err, tallies)
	}
	return storage, nulls, data
}

func TestANewTypeIsDeclaredCheckedAndLoaded(t *testing.T) {
	feed := feedOf(t, "type: ipv4, default: 10.0.0.2, in: [10.0.0.1, 10.0.0.2]")
	storage, nulls, data := readColumn(t, feed, " 10.0.0.1", "", "10.0.0.3", "ten")
	if storage != "Nullable(IPv4)" || !slices.Equal(nulls, []byte{0, 0, 1, 1}) || !slices.Equal(data, []byte{1, 0, 0, 10, 2, 0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0}) {
		t.Errorf("the block has %s with nulls %v and data %v", storage, nulls, data)
	}
	if got := ingest.Spelling(feed, feed.Fields[0]); got != "ifNull(toString(`v`), '')" {
		t.Errorf("it is spelt by %s", got)
	}
}

func TestEachTypeAgreesWithItself(t *testing.T) {
	for _, c := range []struct{ column, cell, canonical, storage, filter, literal string }{
		{"type: string", "007", "007", "String", " a", " a"},
		{"type: int", "+1 200", "1200", "Int64", " 007", "7"},
		{"type: decimal, scale: 2", "(1.50)", "-1.5", "Decimal(18, 2)", "1.500", "1.500"},
		{"type: decimal, scale: 2, precision: 19", "1e16", "10000000000000000", "Decimal(38, 2)", "-1", "-1"},
		{"type: float", "2", "4611686018427387904", "Float64", "0.125", "0.125"},
		{"type: bool", "是", "true", "Bool", "0", "false"},
		{"type: date", "1969/12/31", "1969-12-31", "Date32", "2024-03-05", "2024-03-05"},
		{"type: datetime", "1970-01-01 01:00:01", "1000000", "DateTime64(6, 'Europe/Rome')", "2024-03-05T10:00:00Z", "2024-03-05 11:00:00.000000"},
		{"type: ipv4", "10.0.0.1", "10.0.0.1", "IPv4", "10.0.0.1", "10.0.0.1"},
	} {
		t.Run(c.column, func(t *testing.T) {
			feed := feedOf(t, c.column)
			field := feed.Fields[0]
			typer, err := ingest.SourceTyper(feed, feed.Columns[0])
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := typer.Canonical(c.cell); got != c.canonical {
				t.Errorf("%q is canonically %q, want %q", c.cell, got, c.canonical)
			}
			storage, _, data := readColumn(t, feed, c.cell)
			width := warehouse.Vectors([]project.Field{*field})[0].Width()
			if storage != "Nullable("+c.storage+")" || width > 0 && len(data) != width {
				t.Errorf("it is sent as %s in %d bytes, want %s in %d", storage, len(data), c.storage, width)
			}
			literal := field.Definition().Literal
			if got, ok := literal(c.filter, feed.Zone); !ok || got != c.literal {
				t.Errorf("the filter %q gives %q, %v; want %q", c.filter, got, ok, c.literal)
			}
			if _, ok := literal("1'", feed.Zone); ok != (field.Type == coltype.String) {
				t.Errorf("a filter with a quote is taken: %v", ok)
			}
		})
	}
}

func TestEveryDefinitionIsWhole(t *testing.T) {
	physical := map[coltype.Layout]parquet.Kind{
		coltype.LayoutText: parquet.ByteArray, coltype.LayoutBool: parquet.Boolean, coltype.LayoutInt32: parquet.Int32,
		coltype.LayoutInt64: parquet.Int64, coltype.LayoutInt128: parquet.FixedLenByteArray, coltype.LayoutFloat64: parquet.Double,
	}
	for _, kind := range coltype.All() {
		for _, size := range []coltype.Size{{Precision: coltype.NarrowPrecision}, {Precision: coltype.WidePrecision}} {
			d := kind.Define(size)
			if d.Parse == nil || d.Canonical == nil || d.Literal == nil || d.Storage == nil || d.Parquet == nil {
				t.Fatalf("%s lacks a part that has no default", kind)
			}
			if got := d.Parquet().Type().Kind(); got != physical[d.Layout] {
				t.Errorf("%s is %s in Parquet, and its layout needs %s", d.Title, got, physical[d.Layout])
			}
			if kind.Categorical() && d.Layout != coltype.LayoutText && d.Layout != coltype.LayoutInt64 {
				t.Errorf("%s is categorical, and the archive reads dictionaries only of text and of 64 bits", kind)
			}
			if kind.Exact() && !kind.Numeric() || kind.HasClock() && !kind.Temporal() || !d.Holds(kind, size) {
				t.Errorf("the traits of %s contradict each other", kind)
			}
		}
	}
}

func TestADecimalHoldsWhatLosesNoDigit(t *testing.T) {
	holds := coltype.Decimal.Define(coltype.Size{Precision: 21, Scale: 2}).Holds
	for size, want := range map[coltype.Size]bool{{Precision: 18}: true, {Precision: 21, Scale: 2}: true, {Precision: 20}: false, {Precision: 5, Scale: 3}: false} {
		if holds(coltype.Decimal, size) != want {
			t.Errorf("decimal(21, 2) holds %v: %v", size, !want)
		}
	}
	narrower := coltype.Decimal.Define(coltype.Size{Precision: 20, Scale: 2}).Holds
	if !holds(coltype.Int, coltype.Size{}) || narrower(coltype.Int, coltype.Size{}) || holds(coltype.Float, coltype.Size{}) {
		t.Error("an int needs 19 whole digits, and no decimal holds a float")
	}
}
