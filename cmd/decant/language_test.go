package main

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"gotest.tools/v3/assert"
)

func TestAllHelpIsInChineseToo(t *testing.T) {
	t.Parallel()
	root := (&cli{}).root()
	translateHelp(root)
	for _, cmd := range root.Commands() {
		if cmd.Hidden || cmd.Name() == "completion" || cmd.Name() == "help" { // the library words those
			continue
		}
		eachHelp(cmd, func(text *string) {
			assert.Check(t, *text == "" || strings.ContainsFunc(*text, func(r rune) bool { return unicode.Is(unicode.Han, r) }), "help_zh.yaml lacks %q", *text)
		})
	}
}

func TestCommandsSpeakChineseAndKeepTheirKeysAndCodes(t *testing.T) {
	t.Parallel()
	u := newOperator(t, region)
	u.chinese = true
	u.does("run")
	u.types("rejects", "list", "txns").says("问题", "不是数字").hides("is not")
	u.does("rejects", "list", "txns").has("class", "invalid")
	var report struct{ Errors []jsonError }
	lines := strings.Split(strings.TrimSpace(u.exits(exitUsage, "run", "nothing").stderr), "\n")
	must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &report))
	assert.Assert(t, strings.Contains(lines[0], "未知的") && report.Errors[0].Code == "name.not_among", "%q", lines)

	u.does("rejects", "export", "txns", "--out", "fix.csv")
	u.edits("fix.csv", ",many,", ",5,")
	hasPieces(t, u.read("fix.csv"), "_原因", ",B1,东湖支行,in,5,")
	u.does("rejects", "replay", "txns", "fix.csv").has("loaded", "1")
}
