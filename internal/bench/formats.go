package main

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func init() { benchmarks["formats"] = benchFormats }

// cardFormats write the rows of a file of cards in another format. No value in them needs escaping.
var cardFormats = []struct {
	extension string
	write     func(out io.Writer, names []string, rows cardRows) error
}{{"xlsx", writeWorkbook}, {"jsonl", writeJSONLines}, {"xml", writeXML}}

// cardRows goes through the rows once more each time that it is called.
type cardRows func(visit func(cells []string)) error

// benchFormats loads a million rows as CSV and as each other format.
func benchFormats(ctx context.Context, b *bench) error {
	csv := filepath.Join(b.dir, "cards.csv")
	file := cards{rows: b.rows(1_000_000), from: newYear, days: 91}
	want, err := file.write(csv)
	if err != nil {
		return err
	}
	load := func(path string) (usage, error) {
		s, err := b.newCardSite(ctx, cardProject())
		if err != nil {
			return usage{}, err
		}
		defer s.close()
		used, err := s.load(ctx, want.Counts, "load", "cards", path)
		return used, errors.Join(err, s.holdsCards(ctx, want.Loaded, want.cents))
	}
	for _, format := range cardFormats {
		path := filepath.Join(b.dir, "cards."+format.extension)
		if err := convertCards(csv, path, format.write); err != nil {
			return err
		}
		var seconds, ratios, memory []float64
		for range b.rounds {
			plain, err := load(csv)
			if err != nil {
				return err
			}
			used, err := load(path)
			if err != nil {
				return err
			}
			seconds, ratios, memory = append(seconds, used.seconds), append(ratios, used.seconds/plain.seconds), append(memory, used.megabytes)
		}
		b.note(fmt.Sprintf("%d rows of %s", file.rows, format.extension), seconds, "s")
		b.note("against the same rows as CSV", ratios, "times")
		b.atMost("the loader's peak memory", memory, "MB", 300)
	}
	return nil
}

func convertCards(csv, path string, write func(io.Writer, []string, cardRows) error) error {
	var names []string
	rows := func(visit func([]string)) error {
		in, err := os.Open(csv)
		if err != nil {
			return err
		}
		lines := bufio.NewScanner(in)
		lines.Scan()
		for names = strings.Split(lines.Text(), ","); visit != nil && lines.Scan(); {
			visit(strings.Split(lines.Text(), ","))
		}
		return errors.Join(lines.Err(), in.Close())
	}
	if err := rows(nil); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20) // Flush reports the errors of the writes
	return errors.Join(write(out, names, rows), out.Flush(), file.Close())
}

func writeJSONLines(out io.Writer, names []string, rows cardRows) error {
	return rows(func(cells []string) {
		for i, cell := range cells {
			cells[i] = strconv.Quote(names[i]) + ":" + strconv.Quote(cell)
		}
		_, _ = fmt.Fprintf(out, "{%s}\n", strings.Join(cells, ","))
	})
}

func writeXML(out io.Writer, names []string, rows cardRows) error {
	_, _ = io.WriteString(out, "<cards>\n")
	defer func() { _, _ = io.WriteString(out, "</cards>\n") }()
	return rows(func(cells []string) {
		for i, cell := range cells {
			cells[i] = "<" + names[i] + ">" + cell + "</" + names[i] + ">"
		}
		_, _ = fmt.Fprintf(out, "<card>%s</card>\n", strings.Join(cells, ""))
	})
}

// writeWorkbook stores cells as Excel does: times as serial numbers, amounts with 17 digits, and
// text in a shared table, which here has two million entries.
func writeWorkbook(out io.Writer, names []string, rows cardRows) error {
	archive := zip.NewWriter(out)
	part := func(name, start string) io.Writer {
		member, _ := archive.Create(name) // Close reports the errors
		_, _ = io.WriteString(member, start)
		return member
	}
	const relation = `<Relationship Id="%s" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%[1]s" Target="%s.xml"/>`
	part("_rels/.rels", fmt.Sprintf("<Relationships>"+relation+"</Relationships>", "officeDocument", "xl/workbook"))
	part("xl/workbook.xml", `<workbook><sheets><sheet name="cards" id="worksheet"/></sheets></workbook>`)
	part("xl/styles.xml", `<styleSheet><cellXfs><xf/><xf numFmtId="22"/></cellXfs></styleSheet>`)
	part("xl/_rels/workbook.xml.rels", "<Relationships>"+fmt.Sprintf(relation, "worksheet", "sheet")+
		fmt.Sprintf(relation, "styles", "styles")+fmt.Sprintf(relation, "sharedStrings", "strings")+"</Relationships>")
	// Both parts are made by the same walk, so that they number the texts alike.
	walk := func(sheet, table io.Writer) error {
		known, texts, line := map[string]int{}, 0, 0
		visit := func(cells []string) {
			line++
			_, _ = fmt.Fprintf(sheet, `<row r="%d" spans="1:%d">`, line, len(cells))
			for i, cell := range cells {
				var kind, stored string
				if at, err := time.Parse(time.DateTime, cell); err == nil {
					kind, stored = ` s="1"`, strconv.FormatFloat(float64(at.Unix())/86400+25569, 'g', 17, 64)
				} else if number, err := strconv.ParseFloat(cell, 64); err == nil && slices.Contains([]string{"amount", "merchant_id", "txn_type"}, names[i]) {
					stored = strconv.FormatFloat(number, 'g', 17, 64)
				} else {
					index, ok := known[cell]
					if !ok {
						_, _ = fmt.Fprintf(table, "<si><t>%s</t></si>", cell)
						index, texts = texts, texts+1
						if len(cell) < 10 {
							known[cell] = index
						}
					}
					kind, stored = ` t="s"`, strconv.Itoa(index)
				}
				_, _ = fmt.Fprintf(sheet, `<c r="%c%d"%s><v>%s</v></c>`, 'A'+i, line, kind, stored)
			}
			_, _ = io.WriteString(sheet, "</row>")
		}
		visit(names)
		err := rows(visit)
		_, _ = io.WriteString(sheet, "</sheetData></worksheet>")
		_, _ = io.WriteString(table, "</sst>")
		return err
	}
	return errors.Join(walk(part("xl/sheet.xml", "<worksheet><sheetData>"), io.Discard), walk(io.Discard, part("xl/strings.xml", "<sst>")), archive.Close())
}
