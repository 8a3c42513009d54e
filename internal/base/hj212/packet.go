package hj212

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// Field is a name with its value. Both are slices of the segment.
type Field struct{ Name, Value []byte }

// Fields keeps the packet's order.
type Fields []Field

// Get gives nil for a name that is absent.
func (f Fields) Get(name string) []byte {
	for _, field := range f {
		if string(field.Name) == name {
			return field.Value
		}
	}
	return nil
}

// Packet is a data segment.
type Packet struct {
	// Header has QN, ST, CN, PW, MN, Flag, PNUM, PNO and RF, as far as they were sent.
	Header Fields
	// Samples has one entry for each DataTime, and one if there is none.
	Samples []Sample
}

// Sample is what a packet says of one moment or period.
type Sample struct {
	// Common has the values that belong to no factor, such as DataTime.
	Common   Fields
	Readings []Reading
}

// Reading has a factor's values by their kind, such as Rtd or Flag.
type Reading struct {
	Factor []byte
	Values Fields
}

// Parse reads a data segment. It asks only for CN and MN in the header, in any order, and takes
// unlisted commands, factors and kinds, since regions and makers add their own.
func Parse(segment []byte) (*Packet, error) {
	head, data, opened := bytes.Cut(segment, []byte(dataStart))
	data, closed := bytes.CutSuffix(data, []byte(dataEnd))
	if !opened || !closed {
		return nil, message.Error("hj212.no_data_area")
	}
	p := &Packet{Samples: make([]Sample, 1)}
	if err := eachField(head, p.Header.add); err != nil {
		return nil, message.Error("hj212.header_invalid", "cause", err)
	}
	if len(p.Header.Get("MN")) == 0 || len(p.Header.Get("CN")) == 0 {
		return nil, message.Error("hj212.header_incomplete")
	}
	if err := eachField(data, p.addData); err != nil {
		return nil, message.Error("hj212.data_area_invalid", "cause", err)
	}
	return p, nil
}

func eachField(text []byte, visit func(Field) error) error {
	for item := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == ',' }) {
		name, value, ok := bytes.Cut(item, []byte("="))
		if name = bytes.TrimSpace(name); !ok && len(name) == 0 {
			continue
		}
		if !ok || len(name) == 0 {
			return message.Error("hj212.item_invalid")
		}
		if err := visit(Field{name, value}); err != nil {
			return err
		}
	}
	return nil
}

// add takes an exact repeat once.
func (f *Fields) add(field Field) error {
	if earlier := f.Get(string(field.Name)); earlier == nil {
		*f = append(*f, field)
	} else if !bytes.Equal(earlier, field.Value) {
		return message.Error("hj212.item_repeated", "field", fmt.Sprintf("%.20s", field.Name))
	}
	return nil
}

func (p *Packet) addData(field Field) error {
	s := &p.Samples[len(p.Samples)-1]
	dash := bytes.LastIndexByte(field.Name, '-')
	if earlier := s.Common.Get("DataTime"); earlier != nil && string(field.Name) == "DataTime" && !bytes.Equal(earlier, field.Value) {
		p.Samples = append(p.Samples, Sample{Common: Fields{field}})
		return nil
	}
	if dash < 0 {
		return s.Common.add(field)
	}
	factor, kind := field.Name[:dash], field.Name[dash+1:]
	if len(factor) == 0 || len(kind) == 0 {
		return message.Error("hj212.name_invalid")
	}
	at := slices.IndexFunc(s.Readings, func(r Reading) bool { return bytes.Equal(r.Factor, factor) })
	if at < 0 {
		at, s.Readings = len(s.Readings), append(s.Readings, Reading{Factor: factor})
	}
	return s.Readings[at].Values.add(Field{kind, field.Value})
}
