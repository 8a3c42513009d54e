package hj212

// CRC names a way to compute a packet's checksum.
type CRC string

// Standard is the CRC of the standard's annex A. Some devices send CRC-16/MODBUS in its place.
const (
	Standard CRC = "standard"
	Modbus   CRC = "modbus"
)

// CRCs lists them all.
var CRCs = []CRC{Standard, Modbus}

// Of computes the checksum. Annex A differs from Modbus only in dropping the register's low byte
// at each step, which leaves it 256 values.
func (c CRC) Of(segment []byte) uint16 {
	register, dropped := uint16(0xFFFF), 8
	if c == Modbus {
		dropped = 0
	}
	for _, b := range segment {
		register = register>>dropped ^ uint16(b)
		for range 8 {
			register = register>>1 ^ 0xA001*(register&1)
		}
	}
	return register
}
