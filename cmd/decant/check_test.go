package main

import (
	"strings"
	"testing"
)

// It runs alone, since MariaDB's root also sees the tables that other tests make.
func TestASourceIsComparedWithItsStandard(t *testing.T) {
	onEach(t, started, func(b *business) {
		run := func(statements string) { b.writes(strings.Split(statements, ";")...) }
		run(`CREATE TABLE orgs (id int, region int, name varchar(40) NOT NULL, PRIMARY KEY (id, region));
			CREATE TABLE accounts (id bigint PRIMARY KEY, org int, region int, kind char(4), balance decimal(12,2), FOREIGN KEY (org, region) REFERENCES orgs (id, region));
			CREATE TABLE kinds (code char(4), title varchar(20), rate decimal(6,3));
			CREATE TABLE renames (was varchar(4), becomes varchar(4));
			INSERT INTO kinds VALUES ('S', '储蓄', 1.5), ('C', 'Current', 0);
			INSERT INTO renames VALUES ('01', 'S'), ('02', 'C');
			INSERT INTO accounts (id, kind) VALUES (1, '01'), (2, NULL)`)
		b.does("check", "model", "--capture", "core")
		b.Write(files{
			"checks/model.yaml":       b.read("checks/model.yaml") + "closed: true\n",
			"dictionaries/kinds.yaml": "columns: [{name: code, type: string}, {name: name, type: string}, {name: rate, type: decimal, scale: 2}]\nkey: code\nrows: [[S, 储蓄, 1.50], [C, Current, 0]]",
			"checks/codes.yaml": `connection: core
tables: [{name: ORGS, columns: [{name: ID, type: integer}, {name: name, type: VARCHAR(40), required: true}]}]
codes: [{table: kinds, dictionary: kinds, columns: {name: title}}]
mappings: [{table: renames, old: was, new: becomes, to: kinds, used: accounts.kind}]`,
			"jobs/night.yaml": "steps: [{conform: model}, {load: all}, {name: alarm, check: SELECT true, after_failure: conform}]",
		})
		b.does("check").has("check rule status", "codes tables passed", "codes codes kinds passed", "codes mapping renames passed", "model tables passed")

		run(`DROP TABLE accounts; DROP TABLE orgs;
			CREATE TABLE accounts (id bigint NOT NULL, org int, kind char(6), balance varchar(12), note varchar(5)); CREATE TABLE spare (id int);
			UPDATE kinds SET rate = 2 WHERE code = 'S'; UPDATE kinds SET code = 'X' WHERE code = 'C';
			INSERT INTO renames VALUES ('01', 'C'), ('03', 'Z'); INSERT INTO accounts (id, kind) VALUES (1, '09')`)
		b.exits(exitFailed, "check", "--out", "found.json").has("status found", "failed 1", "failed 3", "failed 3", "failed 8")
		outcome{t: b.t, stdout: b.read("found.json")}.has("table item difference",
			"ORGS null missing", "kinds S other values", "kinds X not in the standard", "kinds C missing",
			"renames 01 leads to several codes", "renames 03 leads to a code that is not in the standard", "accounts.kind 09 has no mapping",
			"spare null not in the standard", "accounts region missing", "accounts kind length", "accounts balance type", "accounts note not in the standard",
			"accounts primary key primary key", "accounts foreign key missing", "orgs null missing")
		b.exits(exitFailed, "jobs", "run", "night").has("status", "failed", "blocked", "succeeded").says("reports/model-20")
	})
}

const cents = `periods:
  - {name: closed, from: 2023-01-01, to: 2023-12-31}
  - {name: open, from: 2024-01-01, changes: true}
rules:
  - {name: in_cents, feed: orders, find: amount >= 1000, fix: {amount: amount / 100}}
  - {name: gaps, feed: orders, find: "id > 1 AND id - 1 NOT IN (SELECT id FROM orders)"}
`

func TestAnAuditFixesEachRowOnceAndKeepsWhatItWas(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"", "key: id\nload: merge\n"} {
		u := newOperator(t, files{"feeds/orders.yaml": orders + key, "checks/cents.yaml": cents, "kpis/sum.yaml": "feed: orders\nmeasures: [{name: total, sum: amount}]",
			"inbox/1.csv": header + "1,2023-06-01,5000\n2,2024-01-01,2500\n3,2024-02-01,900000\n4,2024-02-01,7\n"})
		const result = "period rule status found left batch"
		u.does("run")
		u.exits(exitFailed, "check", "cents", "--period", "open", "--dry-run").has(result, "open in_cents failed 2 2 null", "open gaps passed 0 0 null")
		u.exits(exitFailed, "check").has(result, "closed in_cents failed 1 1 null", "closed gaps passed 0 0 null", "open in_cents failed 2 1 2", "open gaps passed 0 0 null")
		u.sees(allOrders, orderCells, "1 5000.00", "2 25.00", "3 9000.00", "4 7.00")
		u.does("kpi", "query", "sum").has("total", "14032.00")
		u.does("batches", "changes", "2").says(`"amount":"2500"`, `"amount":"25"`)

		u.Write(files{"inbox/2.csv": header + "6,2024-03-01,1200\n"})
		u.does("run")
		u.exits(exitFailed, "check", "cents", "--period", "open").has(result, "open in_cents failed 2 1 4", "open gaps failed 1 1 null")
		u.exits(exitFailed, "check", "cents", "--period", "open").says("applied to these rows already")
		u.sees(allOrders, orderCells, "1 5000.00", "2 25.00", "3 9000.00", "4 7.00", "6 12.00")
		u.does("undo", "4")
		u.does("undo", "2")
		u.sees(allOrders, orderCells, "1 5000.00", "2 2500.00", "3 900000.00", "4 7.00", "6 1200.00")
		u.exits(exitFailed, "check", "cents", "--period", "open").has("found left", "3 1", "1 1")
		u.does("check", "cents", "--history", "1").has("rule detail", "gaps the rule has no fix")
		u.does("doctor")
	}
}

func TestValidateRefusesAnAuditThatCannotRun(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders})
	for _, c := range [][3]string{
		{"2024-01-01", "2023-12-31", `checks/cents.yaml:3: the periods "closed" and "open" overlap`},
		{"2024-01-01", "2024-01-03", "no period has the days from 2024-01-01 to 2024-01-02"},
		{"find: amount", "find: amont", `did you mean "amount"`},
		{"amount / 100", "file('x')", "file"},
	} {
		u.Write(files{"checks/cents.yaml": strings.Replace(cents, c[0], c[1], 1)})
		u.exits(exitUsage, "validate").says(c[2])
	}
}
