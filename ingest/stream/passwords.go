package stream

import (
	"os"
	"strings"
	"unicode"

	"github.com/decant-etl/decant/internal/project"
)

// anyDevice stands in the file of passwords for each device that has no line of its own.
const anyDevice = "*"

// Passwords reads the feed's file of them, by MN. It is nil for a feed that checks none.
func Passwords(p *project.Project, feed *project.Feed) (map[string]string, error) {
	if feed.Source.Passwords == "" {
		return nil, nil
	}
	text, err := os.ReadFile(p.Path(feed.Source.Passwords))
	if err != nil {
		return nil, &project.Error{At: feed.At("source.passwords"), Cause: err}
	}
	passwords := map[string]string{}
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n") {
		switch words := strings.FieldsFunc(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }); {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
		case len(words) != 2 || passwords[words[0]] != "":
			return nil, project.Fault(project.Position{File: feed.Source.Passwords, Line: i + 1}, "stream.passwords_invalid")
		default:
			passwords[words[0]] = words[1]
		}
	}
	return passwords, nil
}
