package dropfolder

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// walk lists a server's folder, and those below it that the pattern can reach.
func walk(base, pattern string, read func(dir string) (files []File, folders []string, err error)) ([]File, error) {
	const deepest = 32 // ends a circle of links
	var descend func(dir string, depth int) ([]File, error)
	descend = func(dir string, depth int) ([]File, error) {
		files, folders, err := read(dir)
		if err != nil || !reaches(pattern, depth+1) {
			return files, err
		} else if depth == deepest {
			return nil, message.Error("drop.too_deep", "path", dir, "limit", deepest)
		}
		for _, name := range slices.DeleteFunc(folders, func(name string) bool { return !mayHold(pattern, depth, name) }) {
			more, err := descend(path.Join(dir, name), depth+1)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			files = append(files, more...)
		}
		return files, nil
	}
	return descend(base, 0)
}

// reaches tells whether a pattern can match so many folders down.
func reaches(pattern string, depth int) bool {
	return strings.Contains(pattern, "**") || strings.Count(pattern, "/") >= depth
}

// mayHold tells whether a folder at some depth is worth listing. One that is not may well be closed to us.
func mayHold(pattern string, depth int, name string) bool {
	if strings.HasPrefix(name, ".") {
		return false
	}
	return strings.Contains(pattern, "**") || strings.Contains(pattern, "{") || matches(strings.Split(pattern, "/")[depth], name)
}
