package serve

import (
	"fmt"
	"os"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/values"
)

// stampOf changes when one of the project's definitions or files of passwords does.
func stampOf(p *project.Project) string {
	var stamp strings.Builder
	note := func(path string) {
		if info, err := os.Stat(p.Path(path)); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, path := range append(p.Files(), values.DeclaredFile) {
		note(path)
	}
	for _, feed := range p.Feeds {
		if feed.Source.Passwords != "" {
			note(feed.Source.Passwords)
		}
	}
	return stamp.String()
}
