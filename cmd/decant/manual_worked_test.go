package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
)

// A worked example is a section of a page. It has files, each a path and a fenced block, and then
// commands, each with a table of some columns of its output.
var (
	exampleFile    = regexp.MustCompile("(?ms)^`([^` ]+)`[:：]\n\n```\\w*\n(.*?)^```$")
	exampleCommand = regexp.MustCompile("(?m)^`decant ([^\"`]+)(?:\"(.+)\")?` (?:gives:|的输出：)\n\n(\\|.+)\n.+\n((?:\\|.+\n)+)")
	mailServer     = regexp.MustCompile(`smtps?://[^"]+`)
	// projectName gives way to one that no other test has.
	projectName = regexp.MustCompile(`\Aname: .*\n`)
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

// workThrough writes the files that stand before a command, and then runs it. A mail server that the project names is played by the test.
func workThrough(t *testing.T, section string) {
	u, done := newOperator(t, nil), 0
	cells := func(row string) string {
		return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(row), "| "), " |"), " | ", " ")
	}
	var post *mailbox
	for _, at := range exampleCommand.FindAllStringIndex(section, -1) {
		for _, file := range exampleFile.FindAllStringSubmatch(section[done:at[0]], -1) {
			if file[1] == project.File && mailServer.MatchString(file[2]) {
				var settings string
				post, settings = newMailbox(t)
				file[2] = mailServer.ReplaceAllString(file[2], mailServer.FindString(settings))
			}
			u.Write(files{file[1]: projectName.ReplaceAllString(file[2], "")})
		}
		command := exampleCommand.FindStringSubmatch(section[at[0]:at[1]])
		args := strings.Fields(command[1])
		if done = at[1]; command[2] != "" {
			args = append(args, command[2])
		}
		var want []string
		for row := range strings.Lines(command[4]) {
			want = append(want, cells(row))
		}
		u.does(args...).has(cells(command[3]), want...)
	}
	if post != nil {
		post.takes(t, "raw", "morning_2024-03-05_B1.xlsx", "morning_2024-03-05_B2.xlsx")
	}
}
