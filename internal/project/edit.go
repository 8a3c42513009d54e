package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project/values"
)

// Folders hold the definitions.
var Folders = []string{"dictionaries", "feeds", ModelFolder, "kpis", ReportFolder, "components", "jobs", "checks"}

// Files lists the paths of the project's own files, decant.yaml first.
func (p *Project) Files() []string {
	files := []string{File}
	if _, err := os.Stat(p.Path(values.File)); err == nil {
		files = append(files, values.File)
	}
	for _, folder := range Folders {
		for _, file := range definitions(p.Dir, folder) {
			files = append(files, file)
		}
	}
	for _, file := range filesIn(p.Dir, ModelFolder, ".sql") {
		files = append(files, file)
	}
	return files
}

// CheckFilePath gives a UsageError for a path at which no project file can be.
func CheckFilePath(path string) error {
	folder, file, _ := strings.Cut(path, "/")
	name, extension, _ := strings.Cut(file, ".")
	if path == File || path == values.File || slices.Contains(Folders, folder) && namePattern.MatchString(name) && (extension == "yaml" || extension == "yml" || extension == "sql" && folder == ModelFolder) {
		return nil
	}
	return Usage("project.path_invalid", "path", path, "file", File, "folders", strings.Join(Folders, ", "))
}

// With loads the project as it would be if one of its files had this text or, for nil, were gone. It changes no file.
func (p *Project) With(path string, text *string, describer Describer) (*Project, error) {
	return p.WithAll(map[string]*string{path: text}, describer)
}

// WithAll is With for the texts of several files, by their paths.
func (p *Project) WithAll(texts map[string]*string, describer Describer) (*Project, error) {
	for path, text := range texts {
		if err := CheckFilePath(path); err != nil && path != values.DeclaredFile {
			return nil, err
		} else if text == nil && path == File {
			return nil, Usage("project.file_required", "file", File)
		}
	}
	twin, err := os.MkdirTemp("", "decant-draft-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(twin) }()
	for _, folder := range append([]string{filepath.Dir(values.DeclaredFile)}, Folders...) {
		err = errors.Join(err, os.Mkdir(filepath.Join(twin, folder), 0o700))
	}
	for _, file := range append(p.Files(), values.DeclaredFile) {
		if _, changed := texts[file]; !changed {
			err = errors.Join(err, os.Symlink(p.Path(file), filepath.Join(twin, file)))
		}
	}
	for path, text := range texts {
		if text != nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(twin, path), []byte(*text), 0o600))
		}
	}
	if err != nil {
		return nil, err
	}
	draft, err := LoadWith(twin, describer)
	for path, text := range texts {
		if name, isCheck := strings.CutPrefix(strings.TrimSuffix(path, filepath.Ext(path)), "checks/"); err == nil && isCheck && text != nil {
			_, err = draft.Check(name)
		}
	}
	if err == nil {
		draft.Dir = p.Dir
	}
	return draft, err
}
