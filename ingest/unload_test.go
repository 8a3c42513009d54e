package ingest

import (
	"slices"
	"strings"
	"testing"
)

const notes = `
columns: [{name: id, type: int}, {name: note, type: string}, {name: n, type: int}]`

func TestUnloads(t *testing.T) {
	for name, c := range map[string]struct {
		source, content string
		want            []string
	}{
		"a separator of three characters": {`separator: "|+|", header: false`, "1|+|a|b+c|+|5\n2|+||+|6\n", []string{"1|a|b+c|5", "2|null|6"}},
		"a separator outside ASCII":       {`separator: "，"`, "id，note，n\n1，\"a，b\"，5\n2，：，6\n", []string{"1|a，b|5", "2|：|6"}},
		"a terminator":                    {`separator: "|+|", terminator: true`, "id|+|note|+|n|+|\n1|+|a|+||+|\n2|+|b|+|6\n3|+|c|+|\n", []string{"1|a|null", "line 3 format", "line 4 format"}},
		"a terminator and ragged rows":    {`terminator: true, ragged: true, header: false`, "1|a|5|\n2|\n", []string{"1|a|5", "2|null|null"}},
		"Hive":                            {`header: false`, "1\x01a,b,c\x015\n2\x01\\N\x01\\N\n", []string{"1|a,b,c|5", "2|null|null"}},
		"a separator typed as an escape":  {`separator: '\x03', header: false`, "1\x03a\x035\n", []string{"1|a|5"}},
		"escapes": {`escape: backslash, header: false`, "1\ta\\tb\\\tc\\nd\t5\n2\tx\r\\\ny\t\\N\n3\t\\\\N\t7\nx\tC:\\\\\t8\n",
			[]string{"1|a\tb\tc\nd|5", "2|x\r\ny|null", `3|\N|7`, "line 5 id type"}},
		"escapes within quotes":               {`escape: backslash, header: false`, `1,"say \"hi\", \\",\N` + "\n", []string{`1|say "hi", \|null`}},
		"an unannounced null":                 {``, "id,note,n\n1,\\N,5\n2,a,\\N\n", []string{"line 2 note type", "line 3 n type"}},
		"no quoting":                          {`quote: none`, "id,note,n\n1,\"5 inch,5\n2,\"x\",6\n", []string{`1|"5 inch|5`, `2|"x"|6`}},
		"two readings":                        {``, "id,note,n\n1,\"a,5\n\n2,b\",6\n3,c,7\n", []string{"line 2 format", "line 4 format", "3|c|7"}},
		"two readings, and quotes":            {`separator: ","`, "id,note,n\n\"1,0\",\"a,5\n2,b\",6\n", []string{"line 2 format", "line 3 format"}},
		"two readings around a damaged row":   {``, "id,note,n\n1,\"a,5\n2,b,6,7\n3,c\",8\n", []string{"line 2 format", "line 3 format", "line 4 format"}},
		"a note of several lines":             {``, "id,note,n\n1,\"a,5\nprose\n3,c\",8\n", []string{"1|a,5\nprose\n3,c|8"}},
		"half a character before a separator": {`encoding: gbk, ragged: true, header: false`, "1|\xd5\xc5\xc8|5\n2|\xd5\xc5\n3|\xc8\x7c|7\n", []string{"line 1 format", "2|张|null", "3|葇|7"}},
		"Hive's quotes":                       {`header: false`, "1\x01\"a\"\x015\n", []string{`1|"a"|5`}},
		"a stated quote":                      {`quote: '"'`, "id,note,n\n1,\"a,5\n2,b\",6\n3,\"c\n4,d,8\n\"\n", []string{"1|a,5\n2,b|6", "line 4 format"}},
		"ragged rows":                         {`ragged: true`, "id,note,n\n1\n2,b\n3,c,7,8\n4", []string{"1|null|null", "2|b|null", "line 4 format", "4|null|null"}},
		"a header on each page":               {``, "ID |NOTE|N\n---|----|-\n1  |a   |5\n\n\fID |NOTE|N\n----------\n2|-|6\n=====", []string{"1|a|5", "2|-|6"}},
		"a NUL":                               {``, "id,note,n\n1,a\x00b,5\n2,b,6\n\x00\x00\n", []string{"line 2 format", "2|b|6", "line 4 format"}},
	} {
		t.Run(name, func(t *testing.T) { read(t, "source: {"+c.source+"}"+notes, "a.dat", c.content).gives(c.want...) })
	}
}

func TestALineThatLacksOnlyItsTerminatorAtTheEndWasCut(t *testing.T) {
	read(t, "source: {terminator: true, header: false}"+notes, "a.dat", "1|a|5|\n2|b|6").fails("line 2")
}

func TestAFileWithoutAHeaderMayLackOptionalLastColumnsInEveryRow(t *testing.T) {
	const feed = "source: {header: false}\ncolumns: [{name: id, type: int}, {name: v, type: int}, {name: note, type: string, optional: true}]"
	read(t, feed, "a.csv", "1;5\n2;6\n3;7;x\n4\n").gives("1|5|null", "2|6|null", "line 3 format", "line 4 format")
	read(t, feed, "a.csv", "1,5,a\n2,6\n3,7,c\n").gives("1|5|a", "line 2 format", "3|7|c")
}

func TestEscapedLineEndsSurviveTheCutIntoPieces(t *testing.T) {
	const rows = 100_000
	r := read(t, "source: {escape: backslash, header: false}"+notes, "a.tsv", strings.Repeat("1\ta\\\n2\\\\\\\nb\\\\\t5\n", rows))
	if last := r.rows[len(r.rows)-1]; r.Read != rows || last.line != 3*rows-2 || slices.ContainsFunc(r.rows, func(r row) bool { return r.fault != 0 }) {
		t.Errorf("read %d rows, the last at line %d", r.Read, last.line)
	}
}

func TestAFewBadBytesCostTheirRowsAndManyTheFile(t *testing.T) {
	const good, bad = "1,\xb6\xab\xba\xfe,5\n", "2,\xb6\xab\xba,6\n"
	file := func(goodRows, badRows int) result {
		return read(t, "source: {encoding: gbk, header: false}"+notes, "a.csv", strings.Repeat("0,plain,0\n", 500)+strings.Repeat(good, goodRows)+strings.Repeat(bad, badRows))
	}
	for _, c := range [][2]int{{0, 2}, {27, 3}} {
		r := file(c[0], c[1])
		if last := r.rows[len(r.rows)-1]; r.Err != nil || last.fault != Malformed || last.received[RawKey] != "2,东\uFFFD,6" {
			t.Errorf("%d good and %d bad rows: %v, %q", c[0], c[1], r.Err, last.received[RawKey])
		}
	}
	file(26, 3).fails("`encoding`")
	read(t, notes, "a.jsonl", `{"id":1,"note":"a`+"\xff"+`","n":5}`+"\n"+`{"id":2,"note":"b","n":6}`).gives("line 1 format", "2|b|6")
	read(t, "source: {header: false}"+notes, "a.csv", strings.Repeat("1\x00,\x00a\x00,\x005\x00\n\x00", 3)).fails("utf-16le")
}

func TestAnEmptyFileNeedsAControlFileThatSaysSo(t *testing.T) {
	for _, content := range []string{"", "\n"} {
		input := Input{Name: "a.dat", Path: saved(t, "a.dat", content)}
		readInput(t, feedOf(t, notes), input).fails("empty")
		input.MayBeEmpty = true
		readInput(t, feedOf(t, notes), input).gives()
	}
}
