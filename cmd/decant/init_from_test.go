package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInitFromWritesAFeedThatLoadsTheFile(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"inbox/Till 2024-03.csv": `Till report;;;;;;

Receipt No;Sold at;UnitPrice (€);Level;Card;Shop;Paid
1;25/03/2024 09:00;1.234,50;-999;4111 1111 1111 1111;007;yes
2;05/03/2024 10:30;NA;3;5555555555554444;012;no
3;06/03/2024 11:00;-7,25;4;;012;yes
`})
	u.does("init", "--from", "inbox/Till 2024-03.csv").hides("4111", "5555").has("column type nulls distinct min max key time mask sentinels.0",
		"receipt_no string 0 3 length 1 length 1 true false null absent",
		"sold_at datetime 0 3 2024-03-05 10:30:00 2024-03-25 09:00:00 false true null absent",
		"unit_price decimal 1 2 -7.25 1234.5 false false null absent",
		"level int 0 3 -999 4 false false null -999",
		"card string 1 2 length 16 length 19 false false card absent",
		"shop string 0 2 length 3 length 3 false false null absent",
		"paid bool 0 2 null null false false null absent")
	u.does("run", "till").has(accounts, "published 3 3 0 0 0 0 0")
	u.sees("SELECT * FROM till ORDER BY receipt_no", "sold_at unit_price shop paid",
		"2024-03-25T09:00:00Z 1234.50 007 true", "2024-03-05T10:30:00Z null 012 false", "2024-03-06T11:00:00Z -7.25 012 true")
	u.does("sql", "SELECT card FROM till").hides("5555555555554444")
	u.exits(exitUsage, "init", "--from", "inbox/Till 2024-03.csv").says(`"till" is taken`, "--feed")
}

func TestInitFromDatesTheFeedOfADatedPath(t *testing.T) {
	t.Parallel()
	const accounts = "id,day\nA1,x\nA2,y\n"
	u := newOperator(t, files{
		"in/20240305/acct.csv": accounts, "in/20240306/acct.csv": accounts, "in/20240307/acct.csv": accounts, "in/20240307_R1/acct.csv": "id,day\nA1,z\n",
		"bare_202403.txt": "A1|2024-03-05|1.5\nA2|2024-03-06|2\n", "fixed_2024-03-05.dat": "A1    12  x\nA2   345  y\n", "list_20240305.jsonl": `{"id": "A1"}` + "\n" + `{"id": "A2"}`,
	})
	u.does("init", "--from", "in/20240305/acct.csv").says("in/{yyyymmdd}{revision}/acct.csv", "equal files of two dates both load")
	for _, file := range []string{"bare_202403.txt", "fixed_2024-03-05.dat", "list_20240305.jsonl"} {
		u.does("init", "--from", file)
	}
	u.does("run")
	u.sees("SELECT file_day, count() AS n FROM acct GROUP BY ALL ORDER BY ALL", "file_day n", "2024-03-05 2", "2024-03-06 2", "2024-03-07 1")
	u.sees("SELECT * FROM (SELECT day FROM bare UNION ALL SELECT day FROM fixed UNION ALL SELECT day FROM list) ORDER BY day", "day",
		"2024-03-01", "2024-03-01", "2024-03-05", "2024-03-05", "2024-03-05", "2024-03-05")
}

func TestInitFromTakesEveryShapeOfFile(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"headerless.txt": "A1|2024-03-05|1.5\nA2|2024-03-06|2\n",
		"fixed.dat":      "A1    12  x\nA2   345  y\n",
		"bank.dat":       "A1|+|a|b|+|1.50|+|\nA2|+||+|2.00|+|\n",
		"mysql.txt":      "A1\ta\\\tb\t\\N\nA2\t\"c\t5\n",
		"bill.csv":       "ref,sum\n`A1,`1.50\n`A2,`2.00\n总笔数,总金额\n`2,`3.50",
		"nested.json":    `{"page": 1, "data": [{"id": "A1", "sum": {"net": 1.5}, "tags": [1, 2]}, {"id": "A2", "sum": {"net": 2}}]}`,
		"lines.jsonl":    `{"id": "A1", "n": 9007199254740993}` + "\n" + `{"id": "A2", "late": true}`,
		"tree.xml":       `<sales><sale id="A1"><net>1.5</net></sale><sale id="A2"><net>2</net></sale></sales>`,
		"odd [1].csv":    "\"a: #b\",null,,n,N,2nd,\"x\ny\"\nA1,b,c,1,2,3,4\nA2,b,c,1,2,3,4\n",
	} {
		t.Run(name, func(t *testing.T) {
			u := newOperator(t, files{name: content})
			first := u.does("init", "--from", name, "--feed", "f").rows("column")[0]
			u.does("run").has(accounts, "published 2 2 0 0 0 0 0")
			u.sees("SELECT "+first+" AS v FROM f ORDER BY v", "v", "A1", "A2")
		})
	}
}

func TestInitFromKeepsAFirstRowThatMayBeData(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"a.csv": "Fruit,Farm\nApple,North\n"})
	u.does("init", "--from", "a.csv").says("line 1 is a header", "--header").has("column", "column1", "column2")
	u.does("init", "--from", "a.csv", "--feed", "b", "--header").has("column", "fruit", "farm")
	u.does("run").has("feed loaded", "a 2", "b 1")
}

func TestInitFromJudgesByTheWholeFile(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	file.WriteString("InvoiceNo,amount,paid\n")
	for i := range 20_000 {
		fmt.Fprintf(&file, "%d,%[1]d,%[1]d\n", i+1)
	}
	u := newOperator(t, files{"a.csv": file.String() + "C7,0.125,later\n8,9\n"})
	u.does("init", "--from", "a.csv").has("type distinct misfits", "string 20001 0", "decimal 20001 0", "int 20001 1").says("line 20003: the row has 2 fields")
}

func TestInitFromJudgesWithoutARowOfTotals(t *testing.T) {
	t.Parallel()
	const sales = "order_no,at,amount\n1,2024-03-05,1.5\n2,2024-03-06,2\n"
	u := newOperator(t, files{
		"report.csv": sales + "合计,,3.5\n制表人,,\n",
		"middle.csv": sales + "Total,,3.5\n3,2024-03-07,1\n4,2024-03-07,1\n5,2024-03-07,1\n",
	})
	u.does("init", "--from", "report.csv").says("line 4 looks like a row of totals").
		has("type key time", "string true false", "date false true", "decimal false false")
	u.does("init", "--from", "middle.csv").has("type distinct", "string 5", "date 3", "decimal 3")
	u.does("run").has("feed status loaded filtered rejected", "middle published 5 1 0", "report published 2 1 0")
}

func TestInitFromFindsAShortStatementAmongItsNotes(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"statement.csv": "Statement\nAccount 12\nMarch\n-----\n" + `ref,card,share
="007",="4111111111111111",="12%"
="008",="",="7%"
` + "-----\n2 rows\nPrinted in April\n",
		"towns.csv": "town\nHangzhou\nParis, Texas, USA\nNingbo\nWenzhou\n",
	})
	u.does("init", "--from", "towns.csv").has("column", "town")
	u.does("init", "--from", "statement.csv").has("column type mask", "ref string null", "card string card", "share int null")
	u.does("run", "statement").has("loaded", "2")
	u.sees("SELECT * FROM statement ORDER BY ref", "ref card share", "007 411111******1111 12", "008 null 7")
}

func TestInitFromGuessesNothing(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"doubt.csv": "day;sum\n05/03/2024;1,234\n06/03/2024;2,500\n", "gbk.csv": "\xb3\xc7\xca\xd0\n\xba\xbc\xd6\xdd\n",
		"empty.json": "[]", "cut.csv": "account\n6.22202E+15\n",
	})
	u.does("init", "--from", "cut.csv").says("a spreadsheet has cut their digits")
	u.does("init", "--from", "doubt.csv").has("type", "string", "string").says("`format`", "`decimal`")
	u.exits(exitFailed, "init", "--from", "gbk.csv").says("--encoding")
	u.does("init", "--from", "gbk.csv", "--encoding", "gbk").has("column", "城市")
	u.exits(exitFailed, "init", "--from", "cut.csv", "--feed", "x", "--format", "fixed").says("`fields`")
	u.exits(exitFailed, "init", "--from", "empty.json").says("no record")
	u.exits(exitUsage, "init", "--from", "doubt.csv", "--feed", "x", "--format", "cvs").says(`"csv"`)
	u.exits(exitUsage, "init", "--from", "doubt.csv", "--feed", "../x")
	u.exits(exitUsage, "init", "--sheet", "a").says("--from")
}

func TestInitFromStartsAProjectOnlyForAFileThatItCanRead(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"a.csv": "id\n1\n", "old.xls": "\x09\x04\x06\x00\x00\x00\x10\x00\x00\x00"})
	u.Remove("decant.yaml")
	u.exits(exitFailed, "init", "--from", "old.xls").says("save it as .xlsx")
	if _, err := os.Stat(filepath.Join(u.Dir, "decant.yaml")); err == nil {
		t.Error("a failed init left a project behind")
	}
	u.does("init", "--from", "a.csv").says("decant.yaml, feeds/a.yaml")
	if feeds := u.Load().Feeds; len(feeds) != 1 || feeds[0].Key[0] != "id" {
		t.Errorf("feeds = %v, want one with the key id", feeds)
	}
}
