package main

import (
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
)

func gbkOf(t *testing.T, text string) string {
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestInitFromAScriptWritesFeedsThatLoadTheUnloads(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"layout.sql": gbkOf(t, `CREATE TABLE CORE.ACCT (ACCT_NO VARCHAR2(20) NOT NULL, NM VARCHAR2(30), BAL NUMBER(15,2) NOT NULL, N NUMBER(4), OPENED DATE NOT NULL);
ALTER TABLE CORE.ACCT ADD CONSTRAINT PK PRIMARY KEY (ACCT_NO);
COMMENT ON TABLE CORE.ACCT IS '账户: "#1"';
COMMENT ON COLUMN CORE.ACCT.NM IS '客户姓名';
CREATE TABLE orders (id int PRIMARY KEY, memo varchar(9) NOT NULL DEFAULT '' COMMENT '类型：1-身份证', paid datetime NOT NULL DEFAULT '0000-00-00 00:00:00');
CREATE TABLE bak AS SELECT * FROM orders;`),
		"inbox/acct/1.dat":   gbkOf(t, "007|张三丰|+0000012.50|3|2024-03-05 10:00:00\n008|||3|2024-03-05\n"),
		"inbox/orders/1.csv": "1,,0000-00-00 00:00:00\n2,abc,2024-03-05 10:00:00\n",
	})
	u.exits(exitFailed, "init", "--from", "layout.sql").says("line 3", "--encoding")
	u.exits(exitUsage, "init", "--from", "layout.sql", "--encoding", "gbk", "--feed", "x").says("2 tables")
	u.does("init", "--from", "layout.sql", "--encoding", "gbk").has("table feed columns", "CORE.ACCT acct 5", "orders orders 3").says(`"bak" is passed over`)
	if acct := u.Load().Feeds[0]; acct.Description != `账户: "#1"` || acct.Columns[1].Description != "客户姓名" || acct.Columns[2].TypeText() != "decimal(15, 2)" || acct.Time != "opened" {
		t.Errorf("the feed is:\n%s", u.read("feeds/acct.yaml"))
	}
	u.Write(files{"feeds/acct.yaml": u.read("feeds/acct.yaml") + "max_rejects: 1\n"})
	u.does("run").has("feed loaded rejected", "acct 1 1", "orders 2 0")
	u.sees("SELECT * FROM acct", "acct_no nm bal n opened", "007 张** 12.50 3 2024-03-05T10:00:00Z")
	u.sees("SELECT * FROM orders ORDER BY id", "memo paid", "null null", "abc 2024-03-05T10:00:00Z")
	u.exits(exitUsage, "init", "--from", "layout.sql", "--encoding", "gbk").says("none is overwritten")
}

func TestInitFromAScriptReadsTheFilesOfHiveAndDB2(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"hive.hql": `CREATE TABLE a (id int, memo string) PARTITIONED BY (dt string) STORED AS TEXTFILE;
CREATE TABLE b (id int, memo string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' TBLPROPERTIES ('skip.header.line.count'='1');`,
		"db2.txt":          `CREATE TABLE "S "."C" ("DAY" DATE, "AT" TIMESTAMP, "SUM" DECIMAL(9,2), "N" DECIMAL(5,0), "MEMO" CHAR(4))`,
		"inbox/a/000000_0": "1\x01\"5 inch\n2\x01\\N\n",
		"inbox/b/000000_0": "编号\t备注\n1\tC:\\temp\n\\N\t\\N\n",
		"inbox/c/c.del":    `20240305^"2024-03-05-10.00.07.500000"^-0000012.50^+00123.^"a   "` + "\n",
	})
	u.does("init", "--from", "hive.hql")
	u.does("init", "--from", "db2.txt", "--format", "sql", "--separator", "^")
	u.does("run").has("feed loaded rejected", "a 2 0", "b 2 0", "c 1 0")
	u.sees("SELECT * FROM a ORDER BY id", "memo dt", `"5 inch null`, "null null")
	u.sees("SELECT * FROM b ORDER BY id", "id memo", `1 C:\temp`, "null null")
	u.sees("SELECT * FROM c", "day at sum n memo", "2024-03-05 2024-03-05T10:00:07.5Z -12.50 123 a")
}
