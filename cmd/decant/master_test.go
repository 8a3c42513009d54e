package main

import "testing"

const (
	lines = `source: {files: lines/*.csv}
columns: [{name: line, type: int}, {name: order_id, type: int}]
key: line
max_rejects: 100%
lookups: [{feed: orders, match: {order_id: id}, take: [amount, order_key]}]
`
	allLines  = "SELECT line, amount, order_key FROM lines ORDER BY line"
	lineCells = "line amount order_key"
)

func TestADetailWaitsForItsMasterAndFollowsByItself(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": orders + "key: id\nload: merge\nsurrogate: order_key\n", "feeds/lines.yaml": lines,
		"inbox/1.csv": header + "70,2024-01-01,7\n50,2024-01-01,5\n", "lines/1.csv": "line,order_id\n1,50\n2,60\n3,70\n4,80\n",
	})
	u.does("run").has("feed loaded rejected", "orders 2 0", "lines 2 2")
	u.does("rejects", "list", "lines").has("values.line class", "2 unmatched", "4 unmatched").says("feed orders has no entry")

	u.Write(files{"inbox/2.csv": header + "50,2024-01-01,55\n90,2024-01-01,9\n"})
	u.does("run").has("feed", "orders")
	u.Write(files{"inbox/3.csv": header + "60,2024-01-01,6\n"})
	retried := u.does("run", "orders").has("feed kind loaded rejected", "orders load 1 0", "lines replay 1 1").rows("id")
	u.does("run").has("id")
	u.sees(allLines, lineCells, "1 5.00 2", "2 6.00 4", "3 7.00 1")
	u.does("rejects", "list", "lines").has("values.line", "4")

	// A key keeps its number through an update and an undo.
	u.does("undo", retried[1])
	u.does("undo", retried[0])
	u.Write(files{"inbox/4.csv": header + "80,2024-01-01,8\n60,2024-01-01,66\n"})
	u.does("run").has("feed loaded", "orders 2", "lines 2")
	u.sees("SELECT id, order_key FROM orders ORDER BY id", "id order_key", "50 2", "60 4", "70 1", "80 5", "90 3")
	u.sees(allLines, lineCells, "1 5.00 2", "2 66.00 4", "3 7.00 1", "4 8.00 5")
}

func TestADictionaryCanBeAMaster(t *testing.T) {
	t.Parallel()
	project := atm("")
	project["dictionaries/devices.yaml"] += "\nsurrogate: device_key"
	u := newOperator(t, project)
	u.edits("feeds/atm.yaml", "take: [org, region]", "take: [org, device_key], missing: retry")
	u.Write(files{"inbox/a.csv": faultyATM})
	u.does("run")
	u.does("dict", "set", "devices", "device=D9", "org=Xiaoshan").has("feed loaded unchanged", "devices 1 0", "atm 1 0")
	u.sees("SELECT id, device_key FROM atm ORDER BY id", "id device_key", "T1 1", "T3 3")
}
