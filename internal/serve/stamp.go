package serve

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/project"
)

// stampOf changes when one of the project's definitions or files of passwords does.
func stampOf(p *project.Project) string {
	var stamp strings.Builder
	note := func(path string) {
		if info, err := os.Stat(p.Path(path)); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	note(project.File)
	_ = doublestar.GlobWalk(os.DirFS(p.Dir), "{feeds,dictionaries,kpis,components,jobs}/*.{yaml,yml}", func(path string, _ fs.DirEntry) error {
		note(path)
		return nil
	})
	for _, feed := range p.Feeds {
		if feed.Source.Passwords != "" {
			note(feed.Source.Passwords)
		}
	}
	return stamp.String()
}
