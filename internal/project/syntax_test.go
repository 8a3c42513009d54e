package project

import (
	"errors"
	"strings"
	"testing"
)

func TestAMistypedFileNamesItsLineAndTheCause(t *testing.T) {
	const start, end = "# sales\nlabel: 'a: b，c: d'   # e：f\n", "\n\n# the rest\nwhere: x\n"
	for typed, want := range map[string]string{
		"feed：sales":                         "3: the key ends in a full-width colon",
		"feed:sales":                         "3: a space must follow the key's colon",
		"feed: a: b":                         "3: put a value that holds a colon in quotes",
		"feed: *.csv":                        "3: put a value that starts with *",
		"feed: ! 金额 > 0":                     "3: put a value that starts with ! in quotes",
		"feed: !voided":                      "3: put a value that starts with ! in quotes",
		"measures: [{name: 金额, where: ! a}]": "3: put a value that starts with ! in quotes",
		"feed: !(a > 0)":                     "3: put a value that starts with *",
		"measures:\n  - name: a\n    sum: b\n    where: [0-9]+": "6: did not find expected key; check its indentation, and put a value that starts with a bracket",
		"measures:\n  - name: a\n    sum: b\n   where: c":       "6: did not find expected '-' indicator; check its indentation",
		"feed: %Y-%m":                               "3: put a value that starts with *",
		"feed: `金额` > 0":                            "3: put a value that starts with *",
		`feed: "C:\data"`:                           "3: found unknown escape character; put text with backslashes in single quotes",
		`feed: "sales`:                              "3: found unexpected end of stream; close the quotes",
		"feed: a\n dimensions: [b]":                 "4: mapping values are not allowed in this context; check its indentation",
		"feed: \xb3\xc7":                            "save project files as UTF-8",
		"measures:\n\t- {name: a}":                  "4: it is indented with a tab",
		"measures:\n\u3000\u3000- {name: a}":        `4: "\u3000\u3000- {name": it is indented with full-width`,
		"measures:\n\u00a0\u00a0- name: a":          `4: "\u00a0\u00a0- name": it is indented with full-width`,
		"measures:\n  -{name: a}":                   `4: "-{name": a space must follow the dash`,
		"measures:\n  - {name:a}":                   `4: "name:a": a space must follow the key's colon`,
		"measures:\n  - {name： a}":                  `4: "name： a": the key ends in a full-width colon`,
		"measures:\n  - name：a":                     "4: the key ends in a full-width colon",
		"measures:\n  - {name: a， sum: b}":          "4: a full-width comma",
		"measures:\n  - {name: a, count: *}":        "4: put a value that starts with *",
		"measures:\n  - {name: a, sum: b":           "4: did not find expected ',' or '}'; close the bracket",
		"measures:\n  - {name: a, where: if(b, c)}": `4: the comma before "c)" ends a value`,
		"feed: a\n---\nfeed: [":                     "5: did not find expected ',' or ']'",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			d := parseDocument("a.yaml", []byte(strings.ReplaceAll(start+typed+end, "\n", lineEnd)))
			decodeDocument(d, &KPI{})
			if err := errors.Join(d.faults...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gives %v, want %q", typed, err, want)
			}
		}
	}
}

func TestAFilePastedWithItsMarkdownFenceSaysSo(t *testing.T) {
	for typed, line := range map[string]string{
		"```yaml\nfeed: a\n```\n": "1", "\ufeff\r\n```\r\nfeed: a\r\n```": "2", "feed: a\n```\n": "2", "measures:\n  - {name: a}\n\n```": "4",
		"~~~yaml\nfeed: a\n~~~": "1", "  ```yaml\n  feed: a\n  ```": "1", "Save this:\n\n```yaml\nfeed: a\n```": "3", "```yaml\n# kpis/a.yaml\n\nfeed: a\n```": "1",
	} {
		if err := errors.Join(parseDocument("a.yaml", []byte(typed)).faults...); err == nil || !strings.Contains(err.Error(), line+": this line is a Markdown fence") {
			t.Errorf("%q gives %v", typed, err)
		}
	}
	if d := parseDocument("a.yaml", []byte("description: |\n  ```sql\n  a\n  ```\nfeed: \"a")); strings.Contains(errors.Join(d.faults...).Error(), "Markdown") {
		t.Errorf("a fence within a text gives %v", d.faults)
	}
}

func TestANameWithFullWidthPunctuationIsPointedOut(t *testing.T) {
	if got := UnknownName("noun.column", "门店，城市", []string{"门店", "城市"}).Error(); !strings.Contains(got, "full-width") {
		t.Errorf("a list with a full-width comma gives %q", got)
	}
	if got := UnknownName("noun.column", "【一月】", []string{"【二月】"}).Error(); strings.Contains(got, "full-width") {
		t.Errorf("a name that may have such signs gives %q", got)
	}
}
