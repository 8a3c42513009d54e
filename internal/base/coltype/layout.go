package coltype

// Layout is how a value lies in a block of ClickHouse's Native format.
type Layout uint8

// The layouts. Numbers are little-endian, and text follows its length.
const (
	LayoutText Layout = iota
	LayoutBool
	LayoutInt32
	LayoutInt64
	LayoutInt128
	LayoutFloat64
)

// Width is the size of one value, or 0 for text.
func (l Layout) Width() int {
	return [...]int{LayoutBool: 1, LayoutInt32: 4, LayoutInt64: 8, LayoutInt128: 16, LayoutFloat64: 8}[l]
}
