// Package htmltable reads the tables of a web page as the sheets of a workbook.
package htmltable

import (
	"errors"
	"io"
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

// maxTokenBytes bounds a tag or a run of text, which the tokenizer holds whole.
const maxTokenBytes = 2 << 20

var charset = regexp.MustCompile(`(?i)<meta\s[^>]*?charset\s*=\s*["']?([\w-]+)`)

// Charset is the encoding that the start of a page declares, or "".
func Charset(head []byte) string {
	if declared := charset.FindSubmatch(head); declared != nil {
		return string(declared[1])
	}
	return ""
}

// page follows tokens, since a tree of them would take many times the file's size in memory.
type page struct {
	tokens *html.Tokenizer
	// levels has a table for each depth of nesting that was met. Those up to depth are open.
	levels []*table
	depth  int
	// hidden is set before text that is not shown, such as a script.
	hidden bool
}

// Read records the tables of a page that is already UTF-8, as sheets named 1, 2 and so on. A table goes on in the
// next one if that is as wide and does not start with a header, which isData tells from the first row's cells.
func Read(text io.Reader, to *sheet.Recorder, isData func(cells [][]byte) bool) error {
	p := &page{tokens: html.NewTokenizer(text)}
	p.tokens.SetMaxBuf(maxTokenBytes)
	for {
		var err error
		kind, hidden := p.tokens.Next(), p.hidden
		switch p.hidden = false; kind {
		case html.ErrorToken:
			return p.end(to)
		case html.TextToken:
			if p.depth > 0 && !hidden {
				err = p.levels[p.depth-1].cell.write(p.tokens.Text())
			}
		case html.SelfClosingTagToken:
			p.tokens.NextIsNotRawText()
			err = p.startTag(to, isData)
			p.hidden = false
		case html.StartTagToken:
			err = p.startTag(to, isData)
		case html.EndTagToken:
			err = p.endTag()
		}
		if err != nil {
			return err
		}
	}
}

func (p *page) end(to *sheet.Recorder) error {
	switch err := p.tokens.Err(); {
	case errors.Is(err, html.ErrBufferExceeded):
		return message.Error("html.token_too_long", "limit", maxTokenBytes>>20)
	case !errors.Is(err, io.EOF):
		return err
	case p.depth > 0:
		return message.Error("html.cut")
	case to.Sheets() == nil:
		return message.Error("html.no_table")
	}
	return nil
}

func (p *page) startTag(to *sheet.Recorder, isData func([][]byte) bool) error {
	name, hasAttributes := p.tokens.TagName()
	tag := atom.Lookup(name)
	p.hidden = tag == atom.Script || tag == atom.Style
	if tag == atom.Table {
		// Outside a cell, a table ends the one that is open.
		if p.depth > 0 && !p.levels[p.depth-1].cell.open {
			if err := p.endTable(); err != nil {
				return err
			}
		}
		if p.depth == markup.MaxDepth {
			return message.Error("html.too_deep", "limit", markup.MaxDepth)
		} else if p.depth == len(p.levels) {
			p.levels = append(p.levels, &table{to: to, track: p.depth, isData: isData})
		}
		p.levels[p.depth].start()
		p.depth++
	} else if p.depth > 0 && (tag == atom.Td || tag == atom.Th) {
		return p.levels[p.depth-1].startCell(tag == atom.Th, p.attributes(hasAttributes))
	}
	return p.boundary(tag, true)
}

func (p *page) endTag() (err error) {
	name, _ := p.tokens.TagName()
	switch tag := atom.Lookup(name); {
	case p.depth == 0:
		return nil
	case tag == atom.Table:
		return p.endTable()
	case tag == atom.Body || tag == atom.Html:
		// A page that ends properly is not cut, whatever it leaves open. One that lies in a cell ends nothing.
		if p.depth == 1 && !p.levels[0].cell.open {
			return p.endTable()
		}
		return nil
	default:
		return p.boundary(tag, false)
	}
}

// boundary handles the tags that end something whether they open or close, since end tags may be left out.
func (p *page) boundary(tag atom.Atom, opens bool) error {
	if p.depth == 0 {
		return nil
	}
	switch t := p.levels[p.depth-1]; tag {
	case atom.Td, atom.Th:
		return t.endCell()
	case atom.Tr:
		err := t.endRow()
		t.inRow = opens
		return err
	case atom.Thead, atom.Tbody, atom.Tfoot:
		return t.endSection()
	case atom.Br:
		return t.cell.breakLine()
	case atom.P, atom.Div, atom.Li:
		t.cell.gap = '\n'
	}
	return nil
}

// endTable also gives the text of a table to the cell around it.
func (p *page) endTable() error {
	p.depth--
	t := p.levels[p.depth]
	if err := t.endSection(); err != nil || p.depth == 0 || len(t.text) > maxNestedText {
		return err
	}
	outer := &p.levels[p.depth-1].cell
	if len(outer.text) > maxNestedText {
		return nil
	}
	return outer.write(append(t.text, ' '))
}

func (p *page) attributes(more bool) attributes {
	a := attributes{columns: 1, rows: 1}
	for more {
		var key, value []byte
		switch key, value, more = p.tokens.TagAttr(); string(key) {
		case "colspan":
			a.columns = span(value, 1000)
		case "rowspan":
			a.rows = span(value, 65534)
		case "x:num", "sdval":
			a.number, a.numeric = string(value), true
		case "x:fmla":
			a.formula = true
		}
	}
	return a
}
