package ingest

import (
	"context"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/decant-etl/decant/internal/base/message"
)

func receive(t testing.TB, source string, messages ...Message) result {
	t.Helper()
	return readInput(t, feedOf(t, sales+"source: {push: true, "+source+"}"), messagesIn(messages...))
}

func messagesIn(messages ...Message) Input {
	return Input{Messages: func(_ context.Context, emit func(*Message) error) error {
		for _, m := range messages {
			if err := emit(&m); err != nil {
				return err
			}
		}
		return nil
	}}
}

const firstSale, secondSale = `{"id": "A1", "day": "2024-03-05", "amount": 1234.5}`, `{"id": "A2", "day": "2024-03-06", "amount": -7}`

func TestEachShapeOfMessageGivesTheSameRows(t *testing.T) {
	for body, source := range map[string]string{
		"\uFEFF" + firstSale + "\r\n\n" + secondSale:                                                    "",
		"[\n" + firstSale + ",\n" + secondSale + "]":                                                    "",
		`{"n": 2, "data": [{"items": [` + firstSale + `]}, {"items": ` + secondSale + "}]}":             "records: data.items",
		"amount;id;day\n1234.5;A1;2024-03-05\n-7;A2;2024-03-06":                                         "format: csv",
		"A1,2024-03-05,1234.5\nA2,2024-03-06,-7":                                                        "format: csv, header: false",
		"<r><s id='A1' day='2024-03-05' amount='1234.5'/><s id='A2' day='2024-03-06' amount='-7'/></r>": "format: xml",
	} {
		receive(t, source, Message{Body: []byte(body)}).gives(cleanSales...)
	}
}

func TestABadMessageCostsOnlyItself(t *testing.T) {
	for _, bad := range []Message{
		{}, {Body: []byte(`{"id": `)}, {Body: []byte("[1")}, {Body: []byte("7")}, {Body: []byte("{\"id\": \"\xff\"}")},
		{Body: []byte(strings.Repeat(`{"a":`, 100) + "1" + strings.Repeat("}", 100))}, {Body: []byte(`{"id": "` + strings.Repeat("x", maxRecordBytes) + `"}`)},
		{Body: []byte(firstSale), Fault: message.Plain("refused")}, {Format: "csv", Body: []byte("id,day\nA9,2024-01-01\n")},
		{Format: "csv", Body: []byte("id,day,amount\nA9,2024-01-01,1\nA8,20")}, {Format: "hj212", Body: []byte("##0001")},
	} {
		bad.Line = 2
		receive(t, "", Message{Body: []byte(firstSale)}, bad, Message{Body: []byte(secondSale)}).gives(cleanSales[0], "line 2 format", cleanSales[1])
	}
	receive(t, "", Message{Body: []byte(firstSale + "\n{oops\n" + secondSale)}).gives(cleanSales[0], "line 2 format", cleanSales[1])
	receive(t, "records: data", Message{Body: []byte(firstSale)}, Message{Body: []byte(`{"data": []}`)}).gives("line 1 format")
}

func TestAMessagesFieldsGoBeforeItsBody(t *testing.T) {
	fields := []Field{{"ID", "T7"}, {"unused", "x"}}
	r := receive(t, "", Message{From: "a/T7", Fields: fields, Body: []byte(firstSale)},
		Message{Fields: fields, Format: "csv", Body: []byte("day,amount\n2024-03-06,1\n")})
	r.gives("T7|2024-03-05|1234.5", "T7|2024-03-06|1")
	if r.rows[0].received[PartKey] != "a/T7" || r.rows[1].received[PartKey] != "" {
		t.Errorf("the rows are from %v and %v", r.rows[0].received, r.rows[1].received)
	}
}

func TestAMessageIsDecodedAsAFileIs(t *testing.T) {
	const sale, row = `{"id": "杭州", "day": null, "amount": 1}`, "杭州|null|1"
	gbk := func(text string) Message { return Message{Body: []byte(encoded(simplifiedchinese.GBK, text))} }
	receive(t, "encoding: gbk", gbk(sale), Message{Body: []byte("\uFEFF" + sale)}).gives(row, row)
	receive(t, "encoding: gbk", gbk("\u3000"), gbk(sale)).gives("line 1 format", row)
}

func TestTextIsAFormatOfMessagesAlone(t *testing.T) {
	const columns = "columns: [{name: payload, type: string}]\n"
	feed := feedOf(t, columns+"source: {push: true, format: text}")
	if err := Check(feed); err != nil {
		t.Error(err)
	}
	readInput(t, feed, messagesIn(Message{Body: []byte("a,b")})).gives("a,b")
	readPath(t, feed, "a.txt", saved(t, "a.txt", "a,b")).fails("`format: text`")
	for _, source := range []string{"source: {format: text}", "source: {push: true, format: parquet}"} {
		if Check(feedOf(t, columns+source)) == nil {
			t.Errorf("%s is accepted", source)
		}
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(`{"data": [`+firstSale+`]}`, uint8(0))
	f.Add("id,day,amount\nA,2024-01-01,1", uint8(3))
	f.Fuzz(func(t *testing.T, body string, format uint8) {
		r := receive(t, "records: data", Message{Body: []byte(body), Format: []string{"json", "jsonl", "text", "csv", "xml", "hj212"}[format%6]})
		if r.Err != nil {
			t.Errorf("a message failed the stream: %v", r.Err)
		}
	})
}
