package warehouse

import (
	"encoding/binary"
	"iter"

	"github.com/decant-etl/decant/internal/project"
)

// Vector is some values of one field, in ClickHouse's Native layout.
type Vector struct {
	project.Field
	width, rows int
	// nulls has a byte for each row, unless the field is required.
	nulls, data []byte
}

// Vectors makes an empty Vector for each field.
func Vectors(fields []project.Field) []*Vector {
	vectors := make([]*Vector, len(fields))
	for i, field := range fields {
		vectors[i] = &Vector{Field: field, width: field.Definition().Layout.Width()}
	}
	return vectors
}

// Width is the size of one value, or 0 for text.
func (v *Vector) Width() int { return v.width }

// Rows counts the values.
func (v *Vector) Rows() int { return v.rows }

// Size is the number of bytes that the values take.
func (v *Vector) Size() int { return len(v.data) }

// Reset empties the vector.
func (v *Vector) Reset() { v.rows, v.nulls, v.data = 0, v.nulls[:0], v.data[:0] }

// Append adds a value: text, or a little-endian number. For a null, its bytes are ignored.
func (v *Vector) Append(value []byte, null bool) {
	switch {
	case null:
		v.rows, v.nulls, v.data = v.rows+1, append(v.nulls, 1), append(v.data, make([]byte, max(1, v.Width()))...)
	case v.width == 0:
		v.grown(AppendString(v.data, value), 1)
	default:
		v.grown(append(v.data, value...), 1)
	}
}

// AppendNumbers adds values of the vector's width, none of them null.
func (v *Vector) AppendNumbers(values []byte) {
	v.grown(append(v.data, values...), len(values)/v.Width())
}

// AppendTexts adds the texts that lie between each offset and the next.
func (v *Vector) AppendTexts(texts []byte, offsets []uint32) {
	data := v.data
	for i, end := range offsets[1:] {
		data = AppendString(data, texts[offsets[i]:end])
	}
	v.grown(data, len(offsets)-1)
}

// AppendPicked adds entries of a dictionary, which has texts as AppendTexts takes them, or numbers of 8 bytes.
func (v *Vector) AppendPicked(entries []byte, offsets []uint32, picks []int32) {
	data, text := v.data, v.Width() == 0
	for _, at := range picks {
		if text {
			data = AppendString(data, entries[offsets[at]:offsets[at+1]])
		} else {
			data = binary.LittleEndian.AppendUint64(data, binary.LittleEndian.Uint64(entries[at*8:]))
		}
	}
	v.grown(data, len(picks))
}

// AppendString adds a text after its length, as ClickHouse lays a String out.
func AppendString[T string | []byte](data []byte, text T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// grown takes data that has so many more values, none of them null.
func (v *Vector) grown(data []byte, rows int) {
	v.rows, v.data = v.rows+rows, data
	if !v.Required {
		v.nulls = append(v.nulls, make([]byte, rows)...)
	}
}

// All yields each value as Append takes it.
func (v *Vector) All() iter.Seq2[[]byte, bool] {
	return func(yield func(value []byte, null bool) bool) {
		data, width := v.data, v.Width()
		for i := range v.rows {
			size := width
			if width == 0 {
				length, prefix := binary.Uvarint(data)
				size, data = int(length), data[prefix:]
			}
			if !yield(data[:size], !v.Required && v.nulls[i] != 0) {
				return
			}
			data = data[size:]
		}
	}
}
