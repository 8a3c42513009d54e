package project_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestAMistypedValueIsNamedWithItsLine(t *testing.T) {
	const sound = "outlets: [0301, 0302]\n"
	const feed = "columns: [{name: org, type: string}, {name: amount, type: int}]\nfilter: org IN ${outlets} AND amount > ${floor} AND amount != ${odd}"
	for written, want := range map[string]string{
		sound:                              "org IN ('0301', '0302') AND amount > (0) AND amount != (7)",
		"outlets: 330101":                  "org IN ('330101') AND",
		`outlets: ["甲，乙", New York]`:       "org IN ('甲，乙', 'New York') AND",
		sound + "floor: '50'":              "amount > '50' AND",
		"outlets: [0301，0302]":             `values.yaml:1: "0301，0302" is read as one item`,
		"outlets: [0301 0302]":             `values.yaml:1: "0301 0302" is read as one item`,
		"outlets:\n- 0301、0302":            `values.yaml:2: "0301、0302" is read as one item`,
		`outlets: ["0301"，"0302"]`:         "values.yaml:1: a full-width comma",
		"outlets：[0301]":                   "values.yaml:1: the key ends in a full-width colon",
		sound + "行名：宁波\nfloor: 1":          "values.yaml:2: the key ends in a full-width colon",
		"outlets: [“0301”, “0302”]":        `values.yaml:1: "“0301”" has curly quotes`,
		"outlets: [０３０１]":                  `values.yaml:1: "０３０１" has full-width digits`,
		"outlets: [0301,\u30000302]":       "has full-width digits or spaces",
		"outlets: 0301, 0302":              `feeds/a.yaml:2: the value outlets stands after IN, but values.yaml:1 has the one text "0301, 0302"`,
		"outlets: 【0301】":                  "stands after IN",
		"outlets:\n  -0301\n  -0302":       "stands after IN",
		sound + "floor: 5万":                `feeds/a.yaml:2: the value floor is used as a number or a date, but values.yaml:2 has "5万"`,
		sound + "floor: '50,000'":          `values.yaml:2 has "50,000"`,
		sound + "odd: 七":                   `values.yaml:2 has "七"`,
		sound + "flor: 5":                  "values.yaml:2: no file uses the value flor; did you mean floor?",
		sound + "floor: 5\nfloor_later: 6": "amount > (5) AND amount != (7) [values.yaml:3: no file uses the value floor_later]",
	} {
		dir := testenv.New(t, testenv.Files{"values.yaml": written, "feeds/a.yaml": feed, "standards/values.yaml": "outlets: {}\nfloor: {default: 0}\nodd: {default: 7}"}).Dir
		p, err := project.Load(dir)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(p.Feeds[0].Filter.Text, " ", p.Warnings)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", written, got, want)
		}
	}
}

func TestAFileOfTheStandardSaysWhatHeadOfficeLacks(t *testing.T) {
	const gathered = "source: {branches: all}\ncolumns: [{name: org, type: string}]\n"
	for _, c := range []struct{ file, text, want string }{
		{"feeds/a.yaml", gathered + "filter: org != '${x}' AND org IN ${outlets}", "feeds/a.yaml:3: the value outlets is not set in values.yaml"},
		{"feeds/a.yaml", gathered + "lookups: [{dictionary: kinds, match: org, take: kind}]", "delete this lookup"},
		{"models/m.sql", "SELECT ${floor} AS floor", "models/m.sql: the value floor is not set"},
	} {
		_, err := project.Load(testenv.New(t, testenv.Files{"decant.yaml": "branches: {names: [east]}", c.file: c.text}).Dir)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %v, want %s", c.text, err, c.want)
		}
	}
}
