// Package xlsx streams the cells of a workbook as they are stored.
//
// excelize cannot stand in for it: its row iterator passes over damaged XML, so that a cut sheet
// reads as a shorter one, and it does not tell a date from a number.
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

// Workbook is an open XLSX file.
type Workbook struct {
	// Sheets leaves out charts.
	Sheets []sheet.Sheet

	parts    map[string]*zip.File
	date1904 bool
	styles   []sheet.Style
	strings  *sheet.Strings
	// pending is set if the formulas are to be calculated when the workbook is opened.
	pending bool
}

// Open reads what the sheets share. Close the workbook after use.
func Open(archive *zip.Reader) (*Workbook, error) {
	w := &Workbook{parts: map[string]*zip.File{}, strings: sheet.NewStrings()}
	for _, file := range archive.File {
		w.parts[partKey(file.Name)] = file
	}
	if err := w.open(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close frees the shared strings.
func (w *Workbook) Close() { w.strings.Close() }

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (w *Workbook) open() error {
	var main string
	err := w.relations("", func(_, kind, target string) {
		if kind == "officeDocument" {
			main = target
		}
	})
	if err != nil {
		return err
	}
	if !strings.HasSuffix(main, ".xml") {
		return message.Error("xlsx.not_a_workbook")
	}
	targets, kinds, shared := map[string]string{}, map[string]string{}, map[string]string{}
	err = w.relations(main, func(id, kind, target string) { targets[id], kinds[id], shared[kind] = target, kind, target })
	if err != nil {
		return err
	}
	err = w.elements(main, func(e xml.StartElement) {
		switch e.Name.Local {
		case "workbookPr":
			w.date1904 = w.date1904 || isTrue(markup.Attribute(e, "date1904"))
		case "calcPr":
			w.pending = isTrue(markup.Attribute(e, "fullCalcOnLoad")) || isFalse(markup.Attribute(e, "calcCompleted"))
		case "sheet":
			// A sheet that points nowhere is listed, so that reading it fails.
			if id, state := markup.Attribute(e, "id"), markup.Attribute(e, "state"); kinds[id] == "worksheet" || kinds[id] == "" {
				w.Sheets = append(w.Sheets, sheet.Sheet{Name: markup.Attribute(e, "name"), Hidden: state != "" && state != "visible", Read: w.reader(targets[id])})
			}
		}
	})
	if err == nil && len(w.Sheets) == 0 {
		return message.Error("sheet.none")
	}
	if part := shared["styles"]; err == nil && part != "" {
		err = w.readStyles(part)
	}
	if part := shared["sharedStrings"]; err == nil && part != "" {
		err = w.readStrings(part)
	}
	return err
}

func isTrue(flag string) bool  { return flag == "1" || flag == "true" }
func isFalse(flag string) bool { return flag == "0" || flag == "false" }

func (w *Workbook) reader(part string) func() ([]sheet.Merge, sheet.Rows, error) {
	return func() ([]sheet.Merge, sheet.Rows, error) {
		merges, err := w.merges(part)
		return merges, func(visit func(*sheet.Row) error) error { return w.rows(part, visit) }, err
	}
}

// relations visits the parts that a part points at.
func (w *Workbook) relations(from string, visit func(id, kind, target string)) error {
	folder, name := path.Split(from)
	return w.elements(folder+"_rels/"+name+".rels", func(e xml.StartElement) {
		target := markup.Attribute(e, "Target")
		if !strings.HasPrefix(target, "/") {
			target = path.Join(folder, target)
		}
		visit(markup.Attribute(e, "Id"), path.Base(markup.Attribute(e, "Type")), partKey(target))
	})
}

// maxElements bounds the parts that are kept in memory. Excel itself stops at 65,490 styles.
const maxElements = 2_000_000

func (w *Workbook) elements(part string, visit func(xml.StartElement)) error {
	count := 0
	return w.tokens(part, func(token xml.Token) error {
		if element, ok := token.(xml.StartElement); ok {
			if count++; count > maxElements {
				return message.Error("xlsx.too_many_elements", "part", part, "limit", maxElements)
			}
			visit(element)
		}
		return nil
	})
}

// tokens reads a part to its end, which is where its checksum is verified.
func (w *Workbook) tokens(part string, visit func(xml.Token) error) error {
	content, err := w.content(part)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	stream := markup.New(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	for rooted := false; ; {
		token, err := stream.Token()
		switch {
		case errors.Is(err, io.EOF) && rooted:
			return nil
		case err != nil:
			return sheet.Damaged(fmt.Errorf("%s: %w", part, err))
		case !rooted:
			_, rooted = token.(xml.StartElement)
		}
		if err := visit(token); err != nil {
			return err
		}
	}
}

func (w *Workbook) content(part string) (io.ReadCloser, error) {
	file := w.parts[part]
	if file == nil {
		return nil, sheet.Damaged(message.Error("xlsx.part_missing", "part", part))
	}
	content, err := file.Open()
	if err != nil {
		return nil, sheet.Damaged(fmt.Errorf("%s: %w", part, err))
	}
	return content, nil
}
