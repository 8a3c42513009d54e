package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// documents write a table whose one column has a name. Each record is on the line of its number, plus one unless it is DBF.
var documents = map[string]func(name string, values []string) string{
	"json": func(name string, values []string) string {
		return "[\n{\"" + name + `": "` + strings.Join(values, "\"},\n{\""+name+`": "`) + `"}]`
	},
	"xml": func(name string, values []string) string {
		start, end := "\n<x><"+name+">", "</"+name+"></x>"
		return "<r>" + start + strings.Join(values, end+start) + end + "</r>"
	},
	"html": func(name string, values []string) string {
		return "<table><tr><th>" + name + "<tr><td>" + strings.Join(values, "<tr><td>") + "</table>"
	},
	"xls": func(name string, values []string) string {
		rows := xmlRow(name)
		for _, value := range values {
			rows += xmlRow(value)
		}
		return xmlBook("<Table>" + rows + "</Table>")
	},
	"dbf": func(name string, values []string) string {
		var records []string
		for _, value := range values {
			records = append(records, (" " + value + strings.Repeat(" ", 20))[:21])
		}
		return dbfTable(3, dbfField(name, 'C', 20, 0), records...)
	},
}

func TestBadBytesInADocumentCostTheirRows(t *testing.T) {
	const feed = "columns: [{name: city, type: string}]\n"
	for form, write := range documents {
		t.Run(form, func(t *testing.T) {
			lost := "line 3 format"
			if form == "dbf" {
				lost = "line 2 format"
			}
			name, gbk := "a."+form, inGBK("杭州")
			read(t, feed+"source: {encoding: gbk}", name, write("city", []string{gbk, gbk[:3], gbk})).gives("杭州", lost, "杭州").because("not gbk text")
			read(t, feed, name, write("city", []string{"杭州", "杭州"[:4], "\ufffd"})).gives("杭州", lost, "\ufffd").because("not utf-8 text")
			read(t, feed, name, write("city", []string{"a", "b\x00c", "\U0010ff41"})).gives("a", lost, "\U0010ff41").because("NUL")
		})
	}
}

func TestADocumentInTheWrongEncodingFails(t *testing.T) {
	for form, write := range documents {
		t.Run(form, func(t *testing.T) {
			name, mostlyASCII := "a."+form, append(slices.Repeat([]string{"a"}, 100), slices.Repeat([]string{inGBK("杭州")}, 3)...)
			read(t, "columns: [{name: city, type: string}]", name, write("city", mostlyASCII)).fails("`encoding`")
			for _, content := range []string{write(inGBK("城市"), []string{"a", "b", "c"}), write("city", mostlyASCII)} {
				_, err := ProfileOf(t.Context(), saved(t, name, content), Known{Source: project.Source{Encoding: "utf-8"}}, time.UTC)
				if !strings.Contains(fmt.Sprint(err), "encoding") {
					t.Errorf("the profile's error is %v", err)
				}
			}
			read(t, "columns: [{name: city, from: 城市, type: string}]", name, write(inGBK("城市"), []string{"a", "b", "c"})).fails("`encoding`")
			if form != "dbf" {
				read(t, "columns: [{name: city, type: string}]", name, wide(write("city", []string{"a"}))).fails("`encoding`")
			}
		})
	}
}

func TestBadBytesAroundTheRecords(t *testing.T) {
	const feed = "columns: [{name: no, from: ../no, type: string}, {name: sku, type: string}]\n"
	read(t, feed, "a.json", "[{\"items\": [{\"sku\": \"x\"}], \"no\": \"\xba\"}, {\"no\": \"B\", \"note\": \"\x00\", \"items\": [{\"sku\": \"y\"}]}]").
		gives("line 1 format", "B|y").because("not utf-8 text")
	read(t, feed+"source: {records: r/o/i}", "a.xml", "<r><o><i sku='x'/><no>\xba</no></o><o no='B' note='\x00'><i sku='y'/></o><o no='\x00'>\n<i sku='z'/></o></r>").
		gives("line 1 format", "B|y", "line 2 format").because("not utf-8 text")
	read(t, feed+"source: {records: items}", "a.json", "[{\"no\": \"A\", \"items\": [{\"sku\": \"x\"}]}, {\"no\": \"B\", \"it\x00ms\": [{\"sku\": \"y\"}]}]").fails("NUL")
	read(t, sales, "a.xls", "<table><tr><td>\xba</table>"+salesHTML).gives(cleanSales...)
}

func TestXMLMessagesWithBadBytesCostOnlyThemselves(t *testing.T) {
	messages := Input{Messages: func(_ context.Context, emit func(*Message) error) (err error) {
		for _, city := range []string{"\xba", "\xba", "\xba", "杭州"} {
			if err == nil {
				err = emit(&Message{Line: 1, Body: []byte(documents["xml"]("city", []string{city}))})
			}
		}
		return err
	}}
	readInput(t, feedOf(t, "columns: [{name: city, type: string}]\nsource: {format: xml}"), messages).gives("line 1 format", "line 1 format", "line 1 format", "杭州")
}
