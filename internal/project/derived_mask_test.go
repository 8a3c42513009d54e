package project

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTextFromAMaskedColumnNeedsAMask(t *testing.T) {
	for derive, refused := range map[string]string{
		`{name: a, type: string, sql: "concat('no. ', card)"}`:                                              "a",
		"{name: a, type: string, sql: 'upper(`card`)'}":                                                     "a",
		`{name: b, type: string, sql: upper(a)}, {name: a, type: string, sql: card, mask: name}`:            "b",
		`{name: a, type: int, sql: "toInt64(right(card, 9))"}, {name: b, type: string, sql: toString(a)}`:   "b",
		`{name: a, type: string, sql: "left(card, 6)", mask: none}, {name: b, type: string, sql: upper(a)}`: "",
		`{name: a, type: string, sql: card, mask: hash}`:                                                    "",
		`{name: a, type: int, sql: length(card)}`:                                                           "",
		`{name: a, type: string, sql: "concat('card', shop)"}`:                                              "",
		`{name: a, type: int, sql: card}`:                                                                   "a",
		`{name: a, type: decimal, sql: "toDecimal128(card, 0)"}`:                                            "a",
		`{name: a, type: string, sql: "toString(tuple(*))"}`:                                                "a",
		`{name: a, type: string, sql: "concat(COLUMNS('ca'), '')"}`:                                         "a",
		`{name: a, type: string, sql: "toString(length(shop) * 2)"}`:                                        "",
	} {
		dir := t.TempDir()
		feed := "source: {files: a.csv}\ncolumns: [{name: card, type: string, mask: card}, {name: shop, type: string}]\nderive: [" + derive + "]"
		if err := os.CopyFS(dir, fstest.MapFS{File: {Data: []byte("name: p")}, "feeds/f.yaml": {Data: []byte(feed)}}); err != nil {
			t.Fatal(err)
		}
		p, err := Load(dir)
		switch {
		case refused == "" && err != nil, refused != "" && (err == nil || !strings.Contains(err.Error(), `feeds/f.yaml:3: "`+refused+`" is made from`)):
			t.Errorf("%s: %v", derive, err)
		case err == nil && p.Feeds[0].Derive[0].Masked() != strings.Contains(derive, "hash"):
			t.Errorf("%s has the mask %q", derive, p.Feeds[0].Derive[0].Mask.Kind)
		}
	}
}
