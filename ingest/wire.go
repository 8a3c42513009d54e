package ingest

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/dchest/siphash"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// store appends the value to the block, and returns its share of the row's hash.
// A null has none, and a number's does not depend on its scale, so that old rows
// keep their hash when a column is added or widened.
func (c *column) store() uint64 {
	v := &c.parser.Value
	if c.layout == coltype.LayoutText && !v.Null {
		return c.storeText(v.Text)
	}
	high, low := v.High, v.Low
	if v.Negative {
		var borrow uint64
		low, borrow = bits.Sub64(0, low, 0)
		high = -high - borrow
	}
	switch c.layout {
	case coltype.LayoutInt64:
		c.data = binary.LittleEndian.AppendUint64(c.data, low)
	case coltype.LayoutText:
		c.lastAt, c.data = len(c.data), append(c.data, 0)
	case coltype.LayoutBool:
		c.data = append(c.data, byte(low))
	case coltype.LayoutInt32:
		c.data = binary.LittleEndian.AppendUint32(c.data, uint32(low))
	case coltype.LayoutInt128:
		c.data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(c.data, low), high)
	case coltype.LayoutFloat64:
		low = math.Float64bits(v.Float)
		c.data = binary.LittleEndian.AppendUint64(c.data, low)
	}
	if v.Null {
		c.nulls, c.figures.gaps = append(c.nulls, 1), c.figures.gaps+1
		return 0
	}
	c.nulls = append(c.nulls, 0)
	c.figures.add(v)
	if c.layout == coltype.LayoutFloat64 {
		return mix(low ^ c.hashKey[0])
	}
	high, low, scale := withoutTrailingZeros(v.High, v.Low, c.Scale)
	scale *= 2
	if v.Negative {
		scale++
	}
	return mix(mix(mix(low^c.hashKey[0])+high) + c.hashKey[1] + uint64(scale))
}

func (c *column) storeText(text []byte) uint64 {
	c.lastAt = len(c.data)
	c.nulls, c.data = append(c.nulls, 0), warehouse.AppendString(c.data, text)
	return siphash.Hash(c.hashKey[0], c.hashKey[1], text)
}

func withoutTrailingZeros(high, low uint64, scale int) (uint64, uint64, int) {
	for ; scale > 0; scale-- {
		quotient, remainder := low/10, low%10
		if high != 0 {
			quotient, remainder = bits.Div64(high%10, low, 10)
		}
		if remainder != 0 {
			break
		}
		high, low = high/10, quotient
	}
	return high, low, scale
}

// mix is the finaliser of SplitMix64: one to one, with every bit reaching every other.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
