package serve

import (
	"fmt"
	"os"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/values"
)

// stampOf changes when one of the project's definitions or files of passwords or keys does.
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
		for _, path := range []string{feed.Source.Passwords, feed.Source.DeviceKeys} {
			if path != "" {
				note(path)
			}
		}
	}
	return stamp.String()
}
