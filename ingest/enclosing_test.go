package ingest

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

const (
	orderColumns = `columns:
  - {name: shop, from: ../../shop.name, type: string}
  - {name: order, from: ../no, type: string}
  - {name: no, type: int}
`
	ordersJSON = `{"orders": [{"no": "A", "x": [1], "items": [{"no": 1}, {"no": 2}]}, {"items": {"no": 3}, "NO": "B"}, {"no": "C"}, {"items": [{"no": 4}]}],
"shop": {"name": "West"}}`
	ordersXML = `<r><orders no="A"><items no="1"/><x><no>9</no></x><items><no>2</no></items></orders><orders><items no="3"/><NO>B</NO></orders>
<orders no="C"/><orders><items no="4"/></orders><shop><name>West</name></shop></r>`
)

var orderRows = []string{"West|A|1", "West|A|2", "West|B|3", "West|null|4"}

func TestRecordsReadTheFieldsAroundThem(t *testing.T) {
	read(t, orderColumns+"source: {records: orders.items}", "a.json", ordersJSON).gives(orderRows...)
	read(t, orderColumns+"source: {records: r/orders/items}", "a.xml", ordersXML).gives(orderRows...)
	read(t, orderColumns+"source: {records: orders.items}", "a.json", ordersJSON+`{"orders": {"items": [{"no": 5}]}}`).gives(append(orderRows, "null|null|5")...)
	messages := Input{Messages: func(_ context.Context, emit func(*Message) error) error {
		return emit(&Message{Body: []byte(ordersJSON)})
	}}
	readInput(t, feedOf(t, orderColumns+"source: {records: orders.items}"), messages).gives(orderRows...)
}

func TestAnEnclosingFieldThatIsMissingOrDoubledIsKnown(t *testing.T) {
	const feed = "columns: [{name: no, from: ../no, type: string}, {name: sku, type: string}]"
	read(t, feed, "a.json", `[{"no": "A", "items": [{"sku": "x"}], "no": "B"}, {"no": "C", "items": [{"sku": "y"}]}]`).gives("line 1 format", "C|y")
	read(t, feed, "a.json", `{"items": [{"sku": "x", "no": "A"}]}`).fails(`"../no"`)
	inward := strings.Replace(feed, "../no", "../item/no", 1)
	read(t, inward+"\nsource: {records: r/item}", "a.xml", `<r><item no="A" sku="x"/></r>`).fails(`"../item/no"`)
	read(t, inward+"\nsource: {records: item}", "a.json", `{"item": [{"no": "A", "sku": "x"}]}`).fails(`"../item/no"`)
	read(t, feed+"\nsource: {records: r/*}", "a.xml", `<r><item sku="x"/><no>A</no></r>`).gives("A|x")
	read(t, feed, "a.jsonl", `{"sku": "x", "no": "A"}`).fails(`"../no"`)
	read(t, feed+"\nsource: {records: items}", "a.json", `{"no": "A", "items": []}`).gives()
}

func TestRecordsWaitOnDiskForAFieldThatComesLast(t *testing.T) {
	var items, want []string
	for i := range 3000 {
		sku := fmt.Sprint(i, strings.Repeat("x", 1000))
		items, want = append(items, `{"sku": "`+sku+`"}`), append(want, "A|"+sku)
	}
	read(t, "columns: [{name: no, from: ../no, type: string}, {name: sku, type: string}]", "a.json", `{"items": [`+strings.Join(items, ",")+`], "no": "A"}`).gives(want...)
}

func FuzzEnclosingJSON(f *testing.F) {
	fuzzFile(f, orderColumns+"source: {records: orders.items}", "a.json", nil, ordersJSON)
}

func FuzzEnclosingXML(f *testing.F) {
	fuzzFile(f, orderColumns+"source: {records: r/orders/items}", "a.xml", nil, ordersXML)
}
