package ingest

import (
	"archive/zip"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// errSurveyed ends the reading of a file once its names are known.
var errSurveyed = message.Error("profile.surveyed")

// survey is what is learnt of a file when no feed gives names to look for.
type survey struct {
	// header is set where it is known whether the file has one.
	header *bool

	format  string
	records string
	members []*zip.File
	// text is the start of a delimited file, and split how its separator parts that.
	text       []byte
	split      *split
	terminator bool

	table
	// next is the table whose header was found last, until take has seen it.
	next table
	// names are what `from` must say to get each column, and labels what the file calls them.
	names, labels []string
}

func (v *survey) take(h *header) error {
	if h.named() > project.MaxColumns {
		return tooManyColumns(h.named())
	}
	// Of a workbook's sheets the widest is taken, since notes are narrow.
	if h.named() <= len(v.names) {
		return errSurveyed
	}
	v.names, v.labels, v.table = nil, nil, v.next
	for i, label := range h.names[:h.named()] {
		name := fmt.Sprint("#", i+1)
		for _, spelling := range []string{h.full[i], label} {
			if at, err := h.take(spelling); err == nil && at == i {
				name = spelling
			}
		}
		if name == h.full[i] {
			label = name
		}
		if v.headerless {
			label = ""
		}
		v.names, v.labels = append(v.names, name), append(v.labels, label)
	}
	return errSurveyed
}

// delimited finds the separator unless it is given, and then the header.
func (v *survey) delimited(text []byte, likeliest syntax, given bool) *header {
	if v.text = text; given {
		v.split = splitBy(text, likeliest).unescaped(text)
	} else {
		v.split = findSeparator(text, likeliest).unescaped(text)
	}
	v.terminator = v.split.terminated()
	candidates := make([]*header, len(v.split.rows))
	for i, row := range v.split.rows {
		if v.terminator && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		candidates[i] = newHeader(nil, row)
	}
	return v.likeliest(candidates, v.split.lines)
}
