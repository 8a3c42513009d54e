package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
)

func TestAnUnloadIsUnambiguousAndOnlyReplacedWhole(t *testing.T) {
	target := Target{filepath.Join(t.TempDir(), "a.dat"), "|+|"}
	table := &Table{Columns: []Column{{Name: "text", Label: "Text"}, {Name: "amount", Type: Type{Family: Decimals}}, {Name: "rows", Type: Type{Family: Integers}}}}
	table.Add(Text("=a|+"), Number("0.10"), Int(7))
	table.Add(Text("\\N\r\n"), Number("-12345678901234567890.01"), Value{})
	table.Add(Text(""), Value{}, Int(7))
	rows, err := target.Save(table.Write)
	assert.NilError(t, err)
	assert.Equal(t, rows, int64(3))
	_, err = target.Save(func(w Writer) error { return errors.Join(table.Write(w), os.ErrClosed) })
	assert.ErrorIs(t, err, os.ErrClosed)

	data, _ := os.ReadFile(target.Path)
	assert.Equal(t, string(data), `text|+|amount|+|rows
=a\|\+|+|0.10|+|7
\\N\r\n|+|-12345678901234567890.01|+|\N
|+|\N|+|7
`)
	control, _ := os.ReadFile(target.Path + ".ctl")
	assert.Equal(t, string(control), fmt.Sprintf("rows=3\namount=-12345678901234567889.91\nfile.sha256=%x\n", sha256.Sum256(data)))
}

func TestParquetRefusesWhatItWouldRound(t *testing.T) {
	table := &Table{Columns: []Column{{Name: "amount", Type: Type{Family: Decimals, Scale: 1}}}, Rows: [][]Value{{Number("0.25")}}}
	_, err := Target{Path: filepath.Join(t.TempDir(), "a.parquet")}.Save(table.Write)
	assert.ErrorContains(t, err, "0.25")
}
