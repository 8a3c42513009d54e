package ingest

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
)

// salesFiles has the sales in each format that marks its own end.
func salesFiles() map[string]string {
	return map[string]string{
		"a.json": salesJSON, "a.xml": salesXML, "a.parquet": salesParquet, "a.xlsx": workbook("S", grid(salesRows...)).zip(),
		"a.csv.gz": gzipped(salesCSV), "a.jsonl.gz": gzipped(salesJSONL), "a.zip": parts{"a.csv": salesCSV}.zip(),
	}
}

func TestEachFormatIsReadPlainOrPacked(t *testing.T) {
	for name, content := range salesFiles() {
		t.Run(name, func(t *testing.T) {
			read(t, sales, name, content).gives(cleanSales...)
			read(t, sales, strings.ToUpper(name)+".GZ", gzipped(content)).gives(cleanSales...)
			read(t, sales, "b.zip", parts{"in/" + name: content, "in/": "", "__MACOSX/x": "x", ".DS_Store": "x"}.zip()).gives(cleanSales...)
		})
	}
	read(t, sales+"source: {"+salesFields+"}", "a.gz", gzipped(salesFixed[:30])+gzipped(salesFixed[30:])).gives(cleanSales...)
}

func TestAFileThatIsCutAnywhereFails(t *testing.T) {
	feed, files := feedOf(t, sales), salesFiles()
	var stored bytes.Buffer
	archive := zip.NewWriter(&stored)
	member, _ := archive.CreateHeader(&zip.FileHeader{Name: "a.xlsx", Method: zip.Store})
	_, _ = member.Write([]byte(files["a.xlsx"]))
	_ = archive.Close()
	files["stored.zip"] = stored.String()
	for name, content := range files {
		for length := len(content) - 1; length >= 0; length -= 1 + len(content)/100 {
			if r := readPath(t, feed, name, saved(t, name, content[:length])); r.Err == nil {
				t.Errorf("%s cut to %d of %d bytes gives %d rows and no error", name, length, len(content), len(r.rows))
			}
		}
	}
}

func TestAWrongChecksumFailsTheFile(t *testing.T) {
	for name, content := range map[string]string{"a.csv.gz": salesCSV, "a.json.gz": salesJSON, "a.xml.gz": salesXML} {
		packed := []byte(gzipped(content))
		packed[len(packed)-5]++
		read(t, sales, name, string(packed)).fails("damaged")
	}
}

func TestMembersOfAZip(t *testing.T) {
	archive := parts{"1.csv": salesCSV, "sub/2.jsonl": saleA2, "README.txt": "Sales of March"}.zip()
	read(t, sales, "a.zip", archive).fails(`"README.txt"`, "`member`")
	read(t, sales+"source: {member: x.csv}", "a.zip", archive).fails("`member`", `"1.csv"`)
	r := read(t, sales+`source: {member: "*.{csv,jsonl}"}`, "a.zip", archive).gives(append(cleanSales, cleanSales[1])...)
	if part := r.rows[2].received[PartKey]; part != "member sub/2.jsonl" {
		t.Errorf("the last row is from %q", part)
	}
}

func TestUnpackedSizeIsLimited(t *testing.T) {
	large := salesCSV + strings.Repeat("\n", 5000)
	for name, content := range map[string]string{"a.gz": gzipped(large), "a.zip": parts{"a.csv": large}.zip(), "a.xlsx": workbook("S", grid(salesRows...)+large).zip()} {
		read(t, sales+"source: {max_unpacked: 4kB}", name, content).fails("`max_unpacked`")
		read(t, sales+"source: {max_unpacked: 9kB}", name, content).gives(cleanSales...)
	}
	read(t, sales, "a.zip", parts{"a.csv": strings.Repeat("\n", unpackFloor+1)}.zip()).fails("`max_unpacked`")
}

func TestAFileThatCannotBeReadSaysWhatToDo(t *testing.T) {
	read(t, sales, "a.ods", parts{"mimetype": "", "content.xml": ""}.zip()).fails("save it as .xlsx")
	read(t, sales, "a.rar", "Rar!\x1a\x07").fails("zip or gzip")
}
