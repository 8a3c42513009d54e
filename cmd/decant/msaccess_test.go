package main

import (
	"crypto/rc4"
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

// Nothing but Access writes its files, so the test lays out as much of the Jet 4 format as mdbtools reads.
const jetPage = 4096

var little = binary.LittleEndian

// jetColumn has a type's number in the format, and the size of its values, which is 0 for a bool and varying for text.
type jetColumn struct {
	name       string
	kind, size byte
}

const jetVarying = 255

func jetText(text string) (encoded []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = little.AppendUint16(encoded, unit)
	}
	return encoded
}

func jetLong(n uint32) []byte    { return little.AppendUint32(nil, n) }
func jetDouble(x float64) []byte { return little.AppendUint64(nil, math.Float64bits(x)) }

// jetTable gives a table's definition, for the page first, and the one page of its rows. Varying columns come last, and nil is null.
func jetTable(first uint32, columns []jetColumn, rows ...[][]byte) []byte {
	definition, data := make([]byte, 63), make([]byte, jetPage)
	var names []byte
	var offset, varying uint16
	for i, c := range columns {
		entry := make([]byte, 25)
		entry[0], entry[5], entry[7], entry[9], entry[11], entry[12], entry[23] = c.kind, byte(i), byte(varying), byte(i), 16, 2, c.size
		little.PutUint16(entry[21:], offset)
		if c.size == jetVarying {
			varying++
		} else {
			entry[15], offset = 1, offset+uint16(c.size)
		}
		definition = append(definition, entry...)
		names = append(little.AppendUint16(names, uint16(2*len(c.name))), jetText(c.name)...)
	}
	definition[0], definition[16], definition[43], definition[45] = 2, byte(len(rows)), byte(varying), byte(len(columns))
	definition[55], definition[56], definition[60] = byte(first/2-1), 1, 1 // the map of its pages
	data[0], data[4], data[12] = 1, byte(first), byte(len(rows))
	end := jetPage
	for n, cells := range rows {
		row, starts, present := little.AppendUint16(nil, uint16(len(columns))), []byte{}, byte(0)
		for i, cell := range cells {
			if cell != nil {
				present |= 1 << i
			}
			if columns[i].size == jetVarying {
				starts = append(little.AppendUint16(nil, uint16(len(row))), starts...)
			} else if cell == nil {
				cell = make([]byte, columns[i].size)
			}
			row = append(row, cell...)
		}
		row = append(little.AppendUint16(append(little.AppendUint16(row, uint16(len(row))), starts...), varying), present)
		end -= len(row)
		copy(data[end:], row)
		little.PutUint16(data[14+2*n:], uint16(end))
	}
	return slices.Concat(definition, names, make([]byte, jetPage-len(definition)-len(names)), data)
}

func jetFile(name string, columns []jetColumn, rows ...[][]byte) string {
	head := make([]byte, 2*jetPage)
	copy(head, "\x00\x01\x00\x00Standard Jet DB\x00\x01")
	veil, _ := rc4.NewCipher([]byte{0xc7, 0xda, 0x39, 0x6b})
	veil.XORKeyStream(head[0x18:0x98], head[0x18:0x98])
	// The two rows of page 1 are maps that give page 3 to the catalogue and page 5 to the table.
	head[jetPage], head[jetPage+12], head[2*jetPage-1], head[2*jetPage-7] = 1, 2, 1<<3, 1<<5
	little.PutUint16(head[jetPage+14:], jetPage-6)
	little.PutUint16(head[jetPage+16:], jetPage-12)
	catalogue := jetTable(2, []jetColumn{{"Id", 4, 4}, {"Type", 3, 2}, {"Flags", 4, 4}, {"Name", 10, jetVarying}, {"LvProp", 11, jetVarying}},
		[][]byte{jetLong(4), {1, 0}, jetLong(0), jetText(name), nil})
	return string(slices.Concat(head, catalogue, jetTable(4, columns, rows...)))
}

func TestAnAccessFileIsASource(t *testing.T) {
	t.Parallel()
	servers.FindUnpacked()
	const cents = 9999999999999999
	file := jetFile("Till Sales",
		[]jetColumn{{"id", 4, 4}, {"price", 5, 8}, {"net", 16, 17}, {"ratio", 7, 8}, {"sold", 8, 8}, {"paid", 1, 0}, {"note", 10, jetVarying}},
		[][]byte{
			jetLong(1), little.AppendUint64(nil, math.MaxInt64), slices.Concat(make([]byte, 9), jetLong(cents>>32), jetLong(cents&math.MaxUint32)),
			jetDouble(0.1), jetDouble(45356 + 86399.0/86400), {}, jetText("杭州, \"a\"\nb"),
		},
		[][]byte{jetLong(2), nil, nil, nil, nil, nil, nil})
	u := newOperator(t, files{"decant.yaml": "connections: {core: {url: 'access:till.mdb'}}", "till.mdb": file})
	u.does("connections", "discover", "core").has("table", "Till Sales")
	u.discovers("till sales")
	u.does("run").has("loaded rejected", "2 0")
	u.sees("SELECT * FROM Till_Sales ORDER BY id", "id price net ratio sold paid note",
		"1 922337203685477.5807 99999999999999.99 0.1 2024-03-05T23:59:59Z true 杭州, \"a\"\nb", "2 null null null null false null")

	u.Write(files{"till.mdb": file[:len(file)-jetPage]})
	u.exits(exitFailed, "run").has("status", "failed")
	u.sees("SELECT count() n FROM Till_Sales", "n", "2")
}
