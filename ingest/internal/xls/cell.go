package xls

import (
	"cmp"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/decant-etl/decant/ingest/internal/sheet"
)

func holdsCells(kind uint16) bool {
	switch kind {
	case typeLabelSst, typeLabel, typeRString, typeNumber, typeRK, typeMulRk, typeBoolErr, typeFormula:
		return true
	}
	return false
}

// readCells reads the current record from its column on.
func (s *worksheet) readCells() (err error) {
	column, style := s.uint16(), s.uint16()
	switch s.kind {
	case typeLabelSst:
		s.scratch, err = s.strings.Append(s.scratch[:0], int64(s.uint32()))
		return cmp.Or(err, s.row.Set(column, sheet.Text, s.scratch))
	case typeLabel, typeRString:
		return s.row.Set(column, sheet.Text, s.text(s.uint16()))
	case typeNumber:
		return s.setNumber(column, style, math.Float64frombits(binary.LittleEndian.Uint64(s.take(8))))
	case typeBoolErr:
		return s.setTruthOrError(column, s.uint8(), s.uint8() != 0)
	case typeFormula:
		return s.setResult(column, style)
	}
	for several := s.kind == typeMulRk; ; column, style = column+1, s.uint16() {
		// The last two bytes of a MulRk repeat its last column.
		if err := s.setNumber(column, style, unpackRK(s.uint32())); err != nil || !several || len(s.data) <= 2 {
			return err
		}
	}
}

// unpackRK reads a number that is stored in 30 bits: an integer or the top of a float, perhaps times 100.
func unpackRK(rk uint32) float64 {
	number := math.Float64frombits(uint64(rk&^3) << 32)
	if rk&2 != 0 {
		number = float64(int32(rk) >> 2)
	}
	if rk&1 != 0 {
		return number / 100
	}
	return number
}

func (s *worksheet) setNumber(column, styleIndex int, number float64) error {
	var style sheet.Style
	if styleIndex < len(s.styles) {
		style = s.styles[styleIndex]
	}
	s.scratch = strconv.AppendFloat(s.scratch[:0], number, 'f', -1, 64)
	return s.row.SetNumber(column, s.scratch, style, s.date1904)
}

var errorTexts = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0f: "#VALUE!", 0x17: "#REF!", 0x1d: "#NAME?", 0x24: "#NUM!"}

func (s *worksheet) setTruthOrError(column, value int, isError bool) error {
	if isError {
		return s.row.Set(column, sheet.Text, []byte(cmp.Or(errorTexts[value], "#N/A")))
	}
	return s.row.Set(column, sheet.Text, strconv.AppendBool(s.scratch[:0], value != 0))
}

// setResult takes a formula's saved result, unless that is the zero or the empty text which a library put in its place.
func (s *worksheet) setResult(column, style int) error {
	const (
		text, truth, failure, empty = 0, 1, 2, 3
		always, onLoad              = 1, 2
	)
	result, flags := binary.LittleEndian.Uint64(s.take(8)), s.uint16()
	isNumber, kind := result>>48 != 0xffff, result&0xff
	pending := s.uncalculated || !s.calculated && flags&(always|onLoad) != 0 || flags&(always|onLoad) == always|onLoad
	switch {
	case result == 0 && pending, !isNumber && kind == empty && (pending || !s.calculated):
		return s.row.Set(column, sheet.Uncalculated, nil)
	case isNumber:
		return s.setNumber(column, style, math.Float64frombits(result))
	case kind == truth || kind == failure:
		return s.setTruthOrError(column, int(result>>16&0xff), kind == failure)
	case kind != text:
		return nil
	}
	for s.read() && s.kind != typeString {
		if s.kind != typeShrFmla && s.kind != typeArray && s.kind != typeTable && s.kind != typeContinue {
			s.next = s.at
			return s.row.Set(column, sheet.Uncalculated, nil)
		}
	}
	return s.row.Set(column, sheet.Text, s.text(s.uint16()))
}
