package ingest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// parts are the members of a zip file, by name.
type parts map[string]string

func (p parts) zip() string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		member, _ := archive.Create(name) // a buffer takes every write
		_, _ = member.Write([]byte(p[name]))
	}
	_ = archive.Close()
	return packed.String()
}

func (p parts) with(name, old, replacement string) parts {
	p[name] = strings.Replace(p[name], old, replacement, 1)
	return p
}

const firstSheet = "xl/worksheets/sheet1.xml"

// workbook takes a name and the XML of a worksheet's content for each sheet. Its styles are
// 1 date, 2 date and time, 3 time, 4 a Chinese date, 5 a six-digit code, 6 money and 7 a duration.
func workbook(sheets ...string) parts {
	const relation = `<Relationship Id="%s" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s" Target="%s"/>`
	p := parts{
		"[Content_Types].xml": "<Types/>",
		"_rels/.rels":         "<Relationships>" + fmt.Sprintf(relation, "w", "officeDocument", "xl/workbook.xml") + "</Relationships>",
		"xl/sharedStrings.xml": `<sst><si><t>plain</t></si><si><r><t>杭</t></r><r><t>州</t></r><rPh><t>hangzhou</t></rPh></si>` +
			`<si><t>a_x000D_b_x005F_x0041_</t></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-804]yyyy&quot;年&quot;m&quot;月&quot;d&quot;日&quot;;@"/>` +
			`<numFmt numFmtId="165" formatCode="000000"/><numFmt numFmtId="166" formatCode="[Red]#,##0.00&quot; days&quot;"/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="21"/>` +
			`<xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
	}
	list, relations := "", fmt.Sprintf(relation, "s", "styles", "styles.xml")+fmt.Sprintf(relation, "t", "sharedStrings", "/xl/sharedStrings.xml")
	for i := 0; i < len(sheets); i += 2 {
		id := fmt.Sprint("sheet", i/2+1)
		list += fmt.Sprintf(`<sheet name="%s" r:id="%s"/>`, sheets[i], id)
		relations += fmt.Sprintf(relation, id, "worksheet", "worksheets/"+id+".xml")
		p["xl/worksheets/"+id+".xml"] = "<worksheet>" + sheets[i+1] + "</worksheet>"
	}
	p["xl/workbook.xml"] = "<workbook><workbookPr/><sheets>" + list + "</sheets></workbook>"
	p["xl/_rels/workbook.xml.rels"] = "<Relationships>" + relations + "</Relationships>"
	return p
}

// grid writes rows whose cells are parted by "|". A cell is a number, XML, or text.
func grid(rows ...string) string {
	var sheet strings.Builder
	for _, row := range rows {
		sheet.WriteString("<row>")
		for cell := range strings.SplitSeq(row, "|") {
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				cell = "<c><v>" + cell + "</v></c>"
			} else if !strings.HasPrefix(cell, "<") {
				cell = `<c t="inlineStr"><is><t>` + html.EscapeString(cell) + "</t></is></c>"
			}
			sheet.WriteString(cell)
		}
		sheet.WriteString("</row>")
	}
	return "<sheetData>" + sheet.String() + "</sheetData>"
}
