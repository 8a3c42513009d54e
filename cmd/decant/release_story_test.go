package main

import "strings"

const (
	paymentsHeader = "id,at,shop,card,buyer,amount\n"
	balancesHeader = "card,day,balance\n"
)

// releasedProject is made up. Nothing in it expires with the years but the month that is archived from the start.
var releasedProject = files{
	"dictionaries/shops.yaml": "source: {files: shops.csv}\ncolumns: [{name: shop, type: string}, {name: district, type: string}]\nkey: shop\n",
	"shops.csv":               "shop,district\na,西湖\nb,滨江\n",
	"feeds/payments.yaml": `source: {files: inbox/payments-*.csv}
columns:
  - {name: id, type: int}
  - {name: at, type: datetime}
  - {name: shop, type: string}
  - {name: card, type: string, mask: card}
  - {name: buyer, type: string, mask: hash}
  - {name: amount, type: decimal, scale: 2}
key: id
time: at
lookups: [{dictionary: shops, match: shop, take: district}]
max_rejects: 50%
keep_input: true
retention: {dw: 100y}
`,
	"feeds/balances.yaml": `source: {files: inbox/balances-*.csv}
columns: [{name: card, type: string, mask: card}, {name: day, type: date}, {name: balance, type: decimal, scale: 2}]
key: card
time: day
load: merge
`,
	"feeds/visits.yaml": `source: {files: inbox/visits-*.csv}
columns: [{name: day, type: date}, {name: guests, type: int}, {name: rain, type: float}, {name: open, type: bool}]
time: day
`,
	"feeds/cards.yaml": `source: {files: "inbox/cards-{yyyymmdd}.csv"}
columns: [{name: id, type: int}, {name: grade, type: string}]
key: id
load: scd2
`,
	"inbox/cards-20240301.csv": "id,grade\n1,plain\n2,plain\n",
	"inbox/cards-20240303.csv": "id,grade\n1,gold\n2,plain\n",
	"models/grades.sql":        "SELECT valid_from AS day, count() AS versions FROM cards GROUP BY day\n",
	"models/grades.yaml":       "time: day\nkey: [day]\n",
	"reports/march.yaml":       "period: last_99_years\nsections: [{title: Takings, kpi: takings, by: [district]}]\nsend: [{folder: sent}]\n",
	"kpis/takings.yaml": `feed: payments
dimensions: [district]
measures: [{name: total, sum: amount}, {name: payments, count: "*"}, {name: largest, max: amount}, {name: mean, avg: amount}]
`,
	"kpis/deposits.yaml": "feed: balances\nmeasures: [{name: total, sum: balance}]\n",
	"jobs/night.yaml":    "steps: [{load: [payments, balances]}, {kpi_test: all, after: load}]\n",
	"inbox/payments-1.csv": paymentsHeader + `1,1920-01-15 09:00,a,6222020000000001,Ann,10.10
2,1920-01-31 23:30,b,6222020000000002,Bo,20.20
3,2024-03-01 00:30,a,6222020000000001,Ann,30.30
4,2024-03-01 10:00,a,6222020000000002,Bo,forty
5,2024-03-02 10:00,z,6222020000000003,Cy,50.50
`,
	"inbox/balances-1.csv": balancesHeader + "6222020000000001,2024-03-01,100\n6222020000000002,2024-03-01,200\n",
}

const releasedSettings = "timezone: Asia/Shanghai\nretention: {ods_tmp: forever, stg: forever, ods_err: forever, undo: forever, dw: forever}\n"

// releaseNotes are what the tests of a later build need beside the stores.
type releaseNotes struct {
	Password, Token string
	// Merged is a batch that updated a row, and Held one that waits.
	Merged, Held string
	// Answers has the release's own output for each of its questions.
	Answers []releasedAnswer
}

// tellStory leaves one of each thing in the stores. TestReleasedStoresOpenWhole expects it of every release,
// so it may gain things, but lose none.
func (u *operator) tellStory() (notes releaseNotes) {
	u.does("jobs", "run", "night")
	u.does("dict", "set", "shops", "shop=c", "district=上城")
	u.Write(files{
		"inbox/payments-2.csv": paymentsHeader + "6,2024-04-01 10:00,c,6222020000000003,Cy,60.60\n",
		"inbox/balances-2.csv": balancesHeader + "6222020000000001,2024-04-01,150\n6222020000000002,2024-03-01,200\n6222020000000003,2024-04-01,300\n",
		"inbox/visits-1.csv":   "day,guests,rain,open\n2024-03-01,7,0.25,true\n2024-03-02,many,0,false\n",
	})
	u.does("run", "payments")
	notes.Merged = u.does("run", "balances").has(accounts, "published 3 2 1 0 0 0 0").rows("id")[0]
	notes.Held = u.exits(exitFailed, "run", "visits").has("status", "held").rows("id")[0]
	u.Write(files{"inbox/payments-3.csv": paymentsHeader + "7,2024-04-02 10:00,a,6222020000000001,Ann,7000\n"})
	u.does("undo", u.does("run", "payments").rows("id")[0])
	u.does("run", "cards")
	u.does("model", "build", "grades")
	u.does("report", "run", "march", "--send")
	u.does("archive", "run").has("feed month rows", "payments 1920-01 2")
	notes.Password = u.addsUser("keeper --role admin")
	notes.Token = u.does(strings.Fields("token create --role analyst --name reports --scope district=西湖 --days 65000")...).rows("token")[0]
	u.does("backup")

	questions := [][]string{{"sql", allPayments}, {"sql", allBalances}, {"sql", allCards}, {"sql", allGrades}}
	for question := range strings.SplitSeq("batches list, batches show "+notes.Merged+", rejects list, dict show shops, dict history shops, dict edits shops, "+
		"kpi query takings --by district --grain day, kpi history, jobs list night, jobs show night, jobs logs night, archive list, backup list, user list, token list, "+
		"days cards --from 2024-03-01 --to 2024-03-03, model list, report list", ", ") {
		questions = append(questions, strings.Fields(question))
	}
	for _, question := range questions {
		notes.Answers = append(notes.Answers, releasedAnswer{question, []byte(u.does(question...).stdout)})
	}
	return notes
}
