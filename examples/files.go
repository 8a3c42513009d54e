package examples

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// files has the content of each file of a project, by its path.
type files map[string][]byte

// addLine starts a new file with its header.
func (f files) addLine(path, header, line string) {
	if f[path] == nil {
		f[path] = []byte(header + "\n")
	}
	f[path] = append(f[path], line...)
}

func (f files) write(dir string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(dir, ".gitignore")); err != nil {
		f[".gitignore"] = []byte(".decant/\n")
	}
	paths := slices.Sorted(maps.Keys(f))
	for _, path := range paths {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return nil, project.Usage("project.file_exists", "path", filepath.Join(dir, path))
		}
	}
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, path), f[path], 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
