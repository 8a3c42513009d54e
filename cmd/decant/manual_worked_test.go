package main

import (
	"regexp"
	"strings"
	"testing"
)

// A worked example is a section of a page. It has files, each a path and a fenced block, and then
// commands, each with a table of some columns of its output.
var (
	exampleFile    = regexp.MustCompile("(?ms)^`([^` ]+)`[:：]\n\n```\\w*\n(.*?)^```$")
	exampleCommand = regexp.MustCompile("(?m)^`decant ([^\"`]+)(?:\"(.+)\")?` (?:gives:|的输出：)\n\n(\\|.+)\n.+\n((?:\\|.+\n)+)")
)

func TestManualWorkedExamples(t *testing.T) {
	t.Parallel()
	worked := 0
	for name, page := range manualPages(t) {
		got, want := len(exampleCommand.FindAllString(page, -1)), strings.Count(page, "` gives:\n")+strings.Count(page, "` 的输出：\n")
		worked += got
		if got != want {
			t.Fatalf("%s: %d of its %d commands have a table of output", name, got, want)
		}
		for section := range strings.SplitSeq(page, "\n## ") {
			title, _, _ := strings.Cut(section, "\n")
			if exampleCommand.MatchString(section) {
				t.Run(title, func(t *testing.T) { workThrough(t, section) })
			}
		}
	}
	if worked == 0 {
		t.Error("the manual has no worked example")
	}
}

func workThrough(t *testing.T, section string) {
	u := newOperator(t, nil)
	for _, file := range exampleFile.FindAllStringSubmatch(section, -1) {
		u.Write(files{file[1]: file[2]})
	}
	cells := func(row string) string {
		return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(row), "| "), " |"), " | ", " ")
	}
	for _, command := range exampleCommand.FindAllStringSubmatch(section, -1) {
		args := strings.Fields(command[1])
		if command[2] != "" {
			args = append(args, command[2])
		}
		var want []string
		for row := range strings.Lines(command[4]) {
			want = append(want, cells(row))
		}
		u.does(args...).has(cells(command[3]), want...)
	}
}
