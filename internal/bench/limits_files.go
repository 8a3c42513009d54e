package main

import (
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// fileCase is a file in a project, with the keys of a source. That reads in.*, unless they say otherwise.
type fileCase struct {
	what, file, keys string
	content          content
	says             string
}

func (b *bench) limitsOfFiles(ctx context.Context, s *site) error {
	// The data of the case whose own file is a control file.
	if err := s.write(map[string]string{"day.csv": "id,note\n1,x\n"}); err != nil {
		return err
	}
	for i, c := range fileCases() {
		feed, input := fmt.Sprint("f", i), filepath.Join(s.dir, c.file)
		definition, source := "feeds/"+feed+".yaml", "files: 'in.*', "+c.keys
		if strings.HasPrefix(c.keys, "files:") {
			source = c.keys
		}
		if err := errors.Join(s.write(map[string]string{definition: "source: {" + source + "}" + limitColumns}), c.content.save(input)); err != nil {
			return err
		}
		b.refused(c.what, c.says, s.attempt(ctx, "run", feed))
		if err := errors.Join(os.Remove(input), os.Remove(filepath.Join(s.dir, definition))); err != nil {
			return err
		}
	}
	return nil
}

func gzipped(inner content) content {
	return func(w io.Writer) error {
		packed := gzip.NewWriter(w)
		return errors.Join(inner(packed), packed.Close())
	}
}

func zipped(members map[string]content) content {
	return func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for name, member := range members {
			if to, err := archive.Create(name); err != nil {
				return err
			} else if err := member(to); err != nil {
				return err
			}
		}
		return archive.Close()
	}
}

func literal(text string) content { return repeated(text, " ", 0, "") }

// workbookOf has a header, and then these rows. Its one shared string is given too.
func workbookOf(rowPiece string, rowsSize, stringSize int) content {
	const (
		relation = `<Relationship Id="%s" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%[1]s" Target="%s"/>`
		heading  = `<c t="inlineStr"><is><t>%s</t></is></c>`
	)
	return zipped(map[string]content{
		"[Content_Types].xml": literal("<Types/>"),
		"_rels/.rels":         literal("<Relationships>" + fmt.Sprintf(relation, "officeDocument", "xl/workbook.xml") + "</Relationships>"),
		"xl/workbook.xml":     literal(`<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="a" sheetId="1" r:id="worksheet"/></sheets></workbook>`),
		"xl/_rels/workbook.xml.rels": literal("<Relationships>" + fmt.Sprintf(relation, "worksheet", "sheet.xml") +
			fmt.Sprintf(relation, "sharedStrings", "sharedStrings.xml") + "</Relationships>"),
		"xl/sharedStrings.xml": repeated("<sst><si><t>", "x", stringSize, "</t></si></sst>"),
		"xl/sheet.xml": repeated("<worksheet><sheetData><row>"+fmt.Sprintf(heading+heading, "id", "note")+`</row><row><c><v>1</v></c><c t="s"><v>0</v></c>`,
			rowPiece, rowsSize, "</row></sheetData></worksheet>"),
	})
}

const (
	xlsStart = "\x09\x08\x10\x00\x00\x06\x05\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	// xlsHead lists one sheet, at byte 37, and starts it.
	xlsHead      = xlsStart + "\x85\x00\x09\x00\x25\x00\x00\x00\x00\x00\x01\x00a" + "\x0a\x00\x00\x00" + xlsStart
	xlsTwoRows   = "\x05\x02\x08\x00\x00\x00\x00\x00\x00\x00\x01\x00" + "\x05\x02\x08\x00\x01\x00\x00\x00\x00\x00\x01\x00"
	xlsMerges    = "\xe5\x00\x0a\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00"
	xmlSheetHead = `<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table><Row>`
)

// wideTable is a DBF table whose fields have one character each.
func wideTable(fields int) content {
	const block = 32
	table := make([]byte, block*(fields+1)+1)
	table[0], table[len(table)-1] = 3, '\r'
	table[8], table[9] = byte(len(table)), byte(len(table)>>8)
	table[10], table[11] = byte(fields+1), byte((fields+1)>>8)
	for i := range fields {
		field := table[block*(i+1):]
		copy(field, []string{"id", "note", "x"}[min(i, 2)])
		field[11], field[16] = 'C', 1
	}
	return literal(string(table))
}

func parquetBomb(w io.Writer) error {
	type row struct {
		ID   int64  `parquet:"id,zstd"`
		Note string `parquet:"note,plain,zstd"`
	}
	const noteSize = 1 << 10
	rows, file := []row{{1, strings.Repeat("x", noteSize)}}, parquet.NewGenericWriter[row](w, parquet.MaxRowsPerRowGroup(1<<14), parquet.SkipPageBounds("note"), parquet.DataPageStatistics(false))
	for range farPast / noteSize {
		if _, err := file.Write(rows); err != nil {
			return err
		}
	}
	return file.Close()
}

// aliasBomb stands for 9^12 values.
func aliasBomb() content {
	text := "source: {files: x}" + limitColumns + "rules:\n  - &a0 [x]\n"
	for i := range 12 {
		text += fmt.Sprintf("  - &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return literal(text)
}

func fileCases() []fileCase {
	const header, tooLong, tooDeep, unpacked, roomy = "id,note\n", "limit of 1 MiB", "limit of 64", "max_unpacked", "max_unpacked: 20GB"
	rows := repeated(header, "1,"+strings.Repeat("x", 10_000)+"\n", 2*farPast, "")
	nested := literal(header)
	for range 20 {
		nested = zipped(map[string]content{"inner.zip": nested})
	}
	return []fileCase{
		{"CSV: a line of 512 MiB", "in.csv", "", repeated(header+"1,", "x", farPast, "\n"), tooLong},
		{"CSV: 400,000 columns", "in.csv", "", repeated("id,note", ",x", 800_000, "\n1,x\n"), "2000"},
		{"fixed width: a line of 512 MiB", "in.txt", "format: fixed, fields: [{name: id, width: 2}, {name: note, width: 7}]", repeated("", "1", farPast, "\n"), tooLong},
		{"JSON Lines: a line of 512 MiB", "in.jsonl", "", repeated(`{"id": 1, "note": "`, "x", farPast, "\"}\n"), tooLong},
		{"JSON: a text of 512 MiB", "in.json", "", repeated(`[{"id": 1, "note": "`, "x", farPast, `"}]`), tooLong},
		{"JSON: 100 million levels", "in.json", "", repeated(`[{"id": 1, "note": `, `{"a":`, farPast, ""), tooDeep},
		{"XML: a text of 512 MiB", "in.xml", "records: r", repeated("<a><r><id>1</id><note>", "x", farPast, "</note></r></a>"), "MiB"},
		{"XML: 180 million levels", "in.xml", "records: r", repeated("<a><r><id>1</id>", "<b>", farPast, ""), tooDeep},
		{"gzip: 1 GiB of good rows", "in.csv.gz", "", gzipped(rows), unpacked},
		{"zip: 1 GiB of good rows", "in.zip", "", zipped(map[string]content{"a.csv": rows}), unpacked},
		{"zip: 20 within one another", "in.zip", "", nested, "archives"},
		{"XLSX: unpacks to 512 MiB", "in.xlsx", "", workbookOf("</row><row><c><v>1</v></c>", farPast, 1), unpacked},
		{"XLSX: a shared string of 512 MiB", "in.xlsx", roomy, workbookOf(" ", 0, farPast), "MiB"},
		{"XLSX: a row of 36 million cells", "in.xlsx", roomy, workbookOf("<c><v>1</v></c>", farPast, 1), "outside the sheet"},
		{"XLS: 44 million cells out of order", "in.xls", "", repeated(xlsHead, xlsTwoRows, farPast, ""), "apart from their rows"},
		{"XLS: 38 million merged ranges", "in.xls", "", repeated(xlsHead, xlsMerges, farPast, ""), "merged ranges"},
		{"HTML: a text of 512 MiB", "in.xls", "", repeated("<table><tr><td>", "x", farPast, "</table>"), "MiB"},
		{"HTML: 48 million levels", "in.xls", "", repeated("", "<table><td>", farPast, ""), tooDeep},
		{"HTML: 23 million tables", "in.xls", "", repeated("", "<table><th>a</table><table><th>a<th>b</table>", farPast, ""), "sheets or tables"},
		{"HTML: 28 million merged ranges", "in.xls", "", repeated("<table>", "<tr><td colspan=2>a", farPast, ""), "merged ranges"},
		{"XML Spreadsheet: a cell of 512 MiB", "in.xls", "", repeated(xmlSheetHead+"<Cell><Data>", "<B>xxxxxxxx</B>", farPast, ""), tooLong},
		{"XML Spreadsheet: a row of 76 million cells", "in.xls", "", repeated(xmlSheetHead, "<Cell/>", farPast, ""), "outside the sheet"},
		{"DBF: 2,040 fields", "in.dbf", "", wideTable(2040), "2000"},
		{"Parquet: unpacks to 512 MiB", "in.parquet", "", parquetBomb, unpacked},
		{"pivot: 512 MiB with one value in `by`", "in.csv", "pivot: {by: [id], name: name, value: value}", repeated("id,name,value\n", "1,note,"+strings.Repeat("x", 100)+"\n", farPast, ""), "limit of `pivot`"},
		{"a control file of 512 MiB", "day.ctl", "files: day.csv, control: '{stem}.ctl'", repeated("rows=1\n", "x", farPast, ""), "larger than 64 KiB"},
		{"a billion lines to skip", "in.csv", "skip_last: 1000000000", rows, "from 0 to 1000"},
		{"YAML: a file of 512 MiB", "feeds/big.yaml", "", repeated("description: ", "x", farPast, ""), "larger than 8 MiB"},
		{"YAML: aliases for 280 billion values", "feeds/big.yaml", "", aliasBomb(), "big.yaml"},
		{"YAML: 4 million levels", "feeds/big.yaml", "", repeated("rules: ", "[", 4<<20, ""), "depth"},
		{"a feed of 100,000 columns", "feeds/big.yaml", "", repeated("source: {files: x}\ncolumns:\n", "- {name: a, type: int}\n", 2_300_000, ""), "2000"},
		{"a decimal of a billion digits", "feeds/big.yaml", "", literal("source: {files: x}\ncolumns: [{name: a, type: decimal, scale: 2, precision: 1000000000}]"), "38"},
		{"a feed's name of 200 letters", "feeds/" + strings.Repeat("a", 200) + ".yaml", "", literal("source: {files: x}" + limitColumns), "50"},
		{"a job of 100,000 steps", "jobs/big.yaml", "", repeated("steps:\n", "- {load: all}\n", 1_400_000, ""), "500"},
	}
}
