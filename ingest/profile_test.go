package ingest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/decant-etl/decant/internal/project"
)

func profileOfText(t *testing.T, name, text, encoding string) *Profile {
	t.Helper()
	p, err := ProfileOf(t.Context(), saved(t, name, text), Known{Source: project.Source{Encoding: encoding}}, time.UTC)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return p
}

// gist spells a profile's rows, its settings and its columns.
func gist(p *Profile) string {
	s, parts := p.Source, []string{fmt.Sprint(p.Rows - p.Malformed)}
	add := func(holds bool, format string, args ...any) {
		if holds {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(p.Malformed > 0, "malformed=%d", p.Malformed)
	add(p.HeaderInDoubt, "doubt")
	add(s.Member != nil, "member=%s", s.Member)
	add(s.Separator != "" && s.Separator != ",", "%q", s.Separator)
	add(s.Terminator, "terminator")
	add(s.Escape != "", "escape")
	add(s.Quote != "", "quote=%s", s.Quote)
	add(s.Ragged, "ragged")
	add(s.SkipFirst > 0, "skip_first=%d", s.SkipFirst)
	add(s.SkipLast > 0, "skip_last=%d", s.SkipLast)
	add(s.Widths != "", "%s", s.Widths)
	for _, field := range s.Fields {
		add(true, "%d+%d", field.Start, field.Width)
	}
	for _, c := range p.Columns {
		add(true, "%s:%s%s%s", c.Label, c.Type, c.Format, strings.Join(c.Strip, ""))
	}
	return strings.Join(parts, " ")
}

func checkGists(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := gist(profileOfText(t, "a.txt", text, "utf-8")); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func gbkText(t *testing.T, text string) string {
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestAProfileTellsAHeaderFromAFirstRow(t *testing.T) {
	checkGists(t, map[string]string{
		"A001,east\nA002,west\n":                      "2 :string :string",
		"Ann,east\nBob,west\nCy,east\n":               "3 :string :string",
		"张三,北京\n李四,上海\n":                              "2 doubt :string :string",
		"Ann,New York City\nBob,Paris\n":              "2 doubt :string :string",
		"iphone,Apple\nGalaxy,Samsung\n":              "2 doubt :string :string",
		"1,2,3\n4,5,6\n":                              "2 :int :int :int",
		"x,2023,2024\ny,2024,2025\n":                  "2 :string :int :int",
		"Ann,NA,5\nBob,7,6\n":                         "2 :string :int :int",
		"Ann,,\nBob,x,1\nCy,y,2\nDi,z,3\n":            "4 :string :string :int",
		"1,a,b\n":                                     "1 :int :string :string",
		"March sales\n\n1,east,5\n2,west,6\n":         "2 skip_first=2 :int :string :int",
		"name,city\nAnn,Paris\nBob,Rome\n":            "2 name:string city:string",
		"部门,城市\n销售,北京\n研发,上海\n":                       "2 部门:string 城市:string",
		"fruit,farm\nApple,North\nPear,South\n":       "2 fruit:string farm:string",
		"Ticket,Desk\nA001,east\nA002,west\n":         "2 Ticket:string Desk:string",
		"a,b\n1,x\n":                                  "1 a:int b:string",
		"q1,q2\n1,2\n":                                "1 q1:int q2:int",
		"id,name\n":                                   "0 id:string name:string",
		"Land,2023,2024\nBern,5,7\nUri,6,9\n":         "2 Land:string 2023:int 2024:int",
		"id,name,2024\n1,Ann,5\n":                     "1 id:int name:string 2024:int",
		"Ware,2024-01-01,2024-02-01\nTea,5,7\n":       "1 Ware:string 2024-01-01:int 2024-02-01:int",
		"Account,Sum\n------,---\nab,1\ncd,2\nef,3\n": "3 Account:string Sum:int",
	})
}

func TestAProfileKeepsCodesAsTextAndLeavesDatesOpen(t *testing.T) {
	checkGists(t, map[string]string{
		"证券代码,账号(主),OrderNo,CUSTNO,zip code,Order Number,序号,id,number of cars,piano\n1,1,1,1,1,1,1,1,1,1\n": "1 证券代码:string 账号(主):string OrderNo:string CUSTNO:string " +
			"zip code:string Order Number:string 序号:int id:int number of cars:int piano:int",
		"600519,100\n601318,200\n":                 "2 :string :int",
		"day,n\n26/01/13,1\n26/01/14,2\n":          "2 day:string n:int",
		"day,n\n26-01-13 10:00,1\n":                "1 day:string n:int",
		"date,n\n260113,1\n260114,2\n":             "2 date:string n:int",
		"date,n\n930113,1\n":                       "1 date:date%y%m%d n:int",
		"day,n\n26/01/13,1\n31/12/99,2\n":          "2 day:date%d/%m/%y n:int",
		"day,n\n01/26/13,1\n":                      "1 day:date%m/%d/%y n:int",
		"day,n\n26/01/2013,1\n":                    "1 day:date%d/%m/%Y n:int",
		"memo,n\n`a` is a name,1\nb,2\nc,3\n":      "3 memo:string n:int",
		"`007,`1.5,`\n`008,`2.5,`x\n":              "2 :string` :decimal` :string`",
		"2024-03-05\t,1\t,a\n2024-03-06\t,2\t,b\n": "2 :date :int :string",
	})
}

func TestAProfileSetsASummaryAsideAndNoRow(t *testing.T) {
	const rows = "at,city,sum\n2024-03-05,a,1\n2024-03-06,b,2\n"
	checkGists(t, map[string]string{
		"交易时间,订单号,金额\n`2024-03-05 10:00:00,`42,`12.50\n总交易单数,总金额\n`1,`12.50\n": "1 skip_last=2 交易时间:datetime` 订单号:string` 金额:decimal`",
		rows + "总笔数,总金额,总手续费\n2,3,0\n":                                         "2 skip_last=2 at:date city:string sum:int",
		rows + "\n(2 rows)\n":                 "2 skip_last=1 at:date city:string sum:int",
		rows + "合计,,3\n制表人：张三,,\n":            "2 skip_last=1 at:date city:string sum:int",
		"H,20240305\nD,1,east\nD,2,west\nT,2": "2 skip_first=1 skip_last=1 :string :int :string",
		"20240305,2\n1,2,east\n3,4,west\n":    "2 malformed=1 :int :int :string",
		rows + "EOF,2\n":                      "2 skip_last=1 at:date city:string sum:int",
		rows + "2024-03-07,c: d\n":            "2 malformed=1 at:date city:string sum:int",
		rows + "2024-03-07,c,3,4\n":           "2 malformed=1 at:date city:string sum:int",
		rows + "note: x\n2024-03-07,c,3\n":    "3 malformed=1 at:date city:string sum:int",
	})
}

func TestAProfileFindsTheSeparator(t *testing.T) {
	checkGists(t, map[string]string{
		"1|+|a|b+c|+|2.5|+|\n2|+||+|3.5|+|\n":     `2 "|+|" terminator :int :string :decimal`,
		"1|+|a|+|-2\n2|+|b|+|-3\n":                `2 "|+|" :int :string :int`,
		"id@|@name\n1@|@a,b\n":                    `1 "@|@" id:int name:string`,
		"1~@~1,234.5~@~x\n2~@~2,000.5~@~y\n":      `2 "~@~" :int :decimal :string`,
		"1||a||2\n2||b||3\n":                      `2 "||" :int :string :int`,
		"1|!a|!2\n2|!b|!3\n":                      `2 "|!" :int :string :int`,
		"1|a||2\n2|b||3\n":                        `2 "|" :int :string :string :int`,
		"id|name|\n1|a|\n":                        `1 "|" terminator id:int name:string`,
		"1\x01a,b\x012\n2\x01c\x013\n":            `2 "\x01" :int :string :int`,
		"城市，数量\n杭州，1\n宁波，2\n":                     `2 "，" 城市:string 数量:int`,
		"1^a^2\n2^b^3\n":                          `2 "^" :int :string :int`,
		"1,,-2\n2,,-3\n":                          "2 :int :string :int",
		"1,a,\n2,b,\n":                            "2 :int :string :string",
		"1,甲，乙，丙\n2,丁，戊，己\n":                      "2 :int :string",
		"1|$5|$6\n2|$7|$8\n":                      `2 "|" :int :int :int`,
		"地址\n杭州，西湖\n宁波，北仑\n":                      "2 地址:string",
		"url\nhttp://a/b?c==1\nhttp://a/d?c==2\n": "2 url:string",
	})
}

func TestAProfileProposesWhatAnUnloadShows(t *testing.T) {
	checkGists(t, map[string]string{
		"1\ta\\tb\t5\n2\t\\N\t\\N\n":                     `2 "\t" escape :int :string :int`,
		"1\tline\\\nbreak\t5\n2\tx\t6\n3\ty\t7\n":        `3 "\t" escape :int :string :int`,
		"id,memo\n1,a\\,b\n2,c\n":                        "2 escape id:int memo:string",
		"id\tdir\n1\tC:\\temp\n2\t\\N\n":                 "2 id:int dir:string",
		"id,dir,n\n1,a\\,5\n2,b\\,6\n":                   "2 id:int dir:string n:int",
		"1\x01a\\tb\n2\x01\\N\n":                         `2 "\x01" :int :string`,
		"id\tsize\n1\t\"5 inch\n2\t7\"\n3\tnone\n":       "3 quote=none id:int size:string",
		"id,size\n1,\"5 inch\n2,b\n":                     "2 quote=none id:int size:string",
		"id,memo\n1,\"a\n2,b\"\n3,\"c\"\n":               `2 quote=" id:int memo:string`,
		"id,memo\n1,\"a\"\n2,\"b\n":                      "1 malformed=1 id:int memo:string",
		strings.Repeat("1|a|\n", 200) + "2|b|c\n":        `201 "|" :int :string :string`,
		"id,a,b\n1,x,y\n2,x\n3\n":                        "3 ragged id:int a:string b:string",
		"1,x\n2,x,y\n3\n4,z\n":                           "4 ragged :int :string :string",
		"id,a,b\n1,x,\n2,x\n3,y\n4,y,z\n":                "2 malformed=2 id:int a:string b:string",
		"id,n,a\n1,5,x\n2,y\n3,z\n4,6,x\n5,7,x\n6,8,y\n": "4 malformed=2 id:int n:int a:string",
	})
}

func TestAProfileProposesTheFieldsOfFixedWidths(t *testing.T) {
	checkGists(t, map[string]string{
		"A1    12  x\nA2   345  y\n": "2 1+2 3+8 11+1 :string :int :string",
		"CODE NAME        SUM DAY                \n---- -------- ------ -------------------\n" +
			"007  Ann Lee    1.50 2024-03-05 10:00:00\n008  Bob      120.00 2024-03-06 11:00:00\n": "2 skip_first=2 1+5 6+8 14+8 22+19 CODE:string NAME:string SUM:decimal DAY:datetime",
		"HZ01 20240305 0012\nNB07 20240306 0035\n":                    "2 1+5 6+9 15+4 :string :string :string",
		"01 ALICE     12\n02 BOB        7\n03 CAROL ANN 10\n":         "3 1+3 4+9 13+3 :string :string :int",
		"2024-03-05 10:00:00\n2024-03-06 11:00:00\n":                  "2 :datetime",
		"A1  1,200.50\nB2 12,000.00\n":                                "2 1+2 3+10 :string :decimal",
		"A1  east  x\nA2  west\nA3  up    y\n":                        "3 ragged 1+4 5+6 11+1 :string :string :string",
		"01Ann   20240305\n02Robert20240306\n03Cy    20240307\nT 3\n": "3 skip_last=1 1+8 9+8 :string :string",
		"name\nAnn  Lee\nRobert Downey\n":                             "2 name:string",
	})
	text := gbkText(t, "0001张三        12.50\n0002欧阳娜娜     7.00\n")
	if got, want := gist(profileOfText(t, "a.dat", text, "gbk")), "2 bytes 1+4 5+8 13+9 :string :string :decimal"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAProfilePicksTheDetailOfAZip(t *testing.T) {
	const detail = "#业务明细查询\n#账号：[2088]\n#-----明细-----\n交易号,金额\n2024001\t,1.50\n#-----结束-----\n#交易合计：1笔，共1.50元\n#导出时间：[2024年03月06日]\n"
	const summary = "#业务汇总查询\n门店,笔数,金额\n东湖,1,1.50\n合计,1,1.50\n"
	for want, members := range map[string][]string{
		"1 member=[*_业务明细.csv] skip_last=3 交易号:string 金额:decimal": {"2088_20240305_业务明细(汇总).csv", summary + strings.Repeat("#\n", 200), "2088_20240305_业务明细.csv", detail},
		"2 id:int":                            {"east.csv", "id\n1\n", "west.csv", "id\n2\n"},
		"2 member=[a*.csv b.csv] id:int":      {"a1.csv", "id\n1000\n", "b.csv", "id\n2\n", "codes.csv", "n\n1\n", "readme.txt", "Read me, please, before all else\n"},
		"2 member=[a1.csv a2.csv] amount:int": {"a1.csv", "amount\n1\n", "a2.csv", "amount\n2\n", "a1_summary.csv", "amount\n3\n"},
	} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for i := 0; i < len(members); i += 2 {
			w, err := archive.Create(gbkText(t, members[i]))
			if err == nil {
				_, err = w.Write([]byte(gbkText(t, members[i+1])))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if got := gist(profileOfText(t, "a.zip", packed.String(), "gbk")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzSurvey(f *testing.F) {
	for _, text := range []string{"a|+|b|+|\n1|+|2|+|\n", "A1    12  x\nA2   345  y\n", "t\n\"a\",`1\nb\n#总计：1\n", "1\ta\\\n\\N\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, found := []byte(text+"\n"), &survey{}
		found.delimited(lines, syntax{separator: ","}, false)
		found.split.mayBeFixed(lines)
		fixed := guessFixed(lines, "utf-8")
		if fixed == nil {
			return
		}
		// No character of a line may lie outside the fields.
		next := 1
		for _, field := range fixed.Fields {
			if field.Start != next || field.Width < 1 {
				t.Fatalf("the fields are %v", fixed.Fields)
			}
			next += field.Width
		}
	})
}

func TestAProfileIsNotMisledByRecordTypesOrSignsWithinValues(t *testing.T) {
	checkGists(t, map[string]string{
		"H,20240305,3\nD,1001,10.50\nD,1002,20.00\nD,1003,5.00\nT,3,35.50\n": "3 skip_first=1 skip_last=1 :string :int :decimal",
		"1,5;2,5\n3,5;4,5\n5,25;6,75\n":                                      `3 ";" :decimal :decimal`,
		"\t1,\t007,\t1.50\n\t2,\t008,\t2.50\n":                               "2 :int :string :decimal",
		"账户,客户ID,CUSTID,科目,余额\n1,1,1,1001.10,1\n":                            "1 账户:string 客户ID:string CUSTID:string 科目:string 余额:int",
	})
}
