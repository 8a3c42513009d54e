package main

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// fileCase is a file in a project, with the keys of the source that reads in.*.
type fileCase struct {
	what, file, keys string
	content          content
	says             string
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
		{"Parquet: unpacks to 512 MiB", "in.parquet", "", parquetBomb, unpacked},
		{"YAML: a file of 512 MiB", "feeds/big.yaml", "", repeated("description: ", "x", farPast, ""), "larger than 8 MiB"},
		{"YAML: aliases for 280 billion values", "feeds/big.yaml", "", aliasBomb(), "big.yaml"},
		{"YAML: 4 million levels", "feeds/big.yaml", "", repeated("rules: ", "[", 4<<20, ""), "depth"},
		{"a feed of 100,000 columns", "feeds/big.yaml", "", repeated("source: {files: x}\ncolumns:\n", "- {name: a, type: int}\n", 2_300_000, ""), "2000"},
		{"a job of 100,000 steps", "jobs/big.yaml", "", repeated("steps:\n", "- {load: all}\n", 1_400_000, ""), "500"},
	}
}
