package standard

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/values"
)

const (
	// Folder is where head office writes the definitions for its branches.
	Folder = "standard"
	// maxBytes bounds a version, which is held in memory and travels in one piece.
	maxBytes = 16 << 20
)

// at is where head office has a file of the standard.
func at(file string, line int) project.Position {
	return project.Position{File: Folder + "/" + inFolder(file), Line: line}
}

// inFolder is a file's path within Folder.
func inFolder(file string) string {
	if file == values.DeclaredFile {
		return values.File
	}
	return file
}

// collect reads and checks what the next version would have.
func collect(p *project.Project) (Files, error) {
	files, err := readFolder(p.Path(Folder))
	if err != nil {
		return nil, err
	} else if len(files) == 0 {
		return nil, project.Usage("standard.folder_empty", "folder", Folder)
	}
	declared, err := project.ParseDeclared(at(values.DeclaredFile, 0).File, files[values.DeclaredFile])
	if err != nil {
		return nil, err
	}
	for _, file := range paths(files) {
		err = errors.Join(err, check(p, files, file, declared))
	}
	return files, errors.Join(err, refuseSecrets(p, files))
}

// readFolder follows no link, since that might lead to a file of head office's own.
func readFolder(folder string) (Files, error) {
	files, size := Files{}, int64(0)
	err := fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case file == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || file == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$"): // Excel's lock
			return nil
		}
		name := file
		if file == values.File {
			name = values.DeclaredFile
		}
		info, err := entry.Info()
		if err != nil {
			return err
		} else if !entry.Type().IsRegular() {
			return project.Fault(at(file, 0), "standard.file_is_link")
		} else if extension := path.Ext(file); !mayHave(name) && mayHave(path.Dir(file)+"/a"+extension) {
			return project.Fault(at(file, 0), "standard.file_misnamed", "name", strings.TrimSuffix(entry.Name(), extension))
		} else if !mayHave(name) || file == values.DeclaredFile {
			return project.Fault(at(file, 0), "standard.file_unfit", "folders", strings.Join(append(slices.Clone(project.Folders), templates), ", "))
		} else if size += info.Size(); size > maxBytes {
			return project.Fault(at(file, 0), "standard.too_large", "limit", maxBytes>>20)
		}
		content, err := os.ReadFile(filepath.Join(folder, file))
		if files[name] = plain(name, content); !isTemplate(name) && !utf8.Valid(files[name]) {
			return project.Fault(at(file, 0), "standard.not_utf8")
		}
		return err
	})
	return files, err
}

// check finds the faults that every branch would have with a file. It adds the component that the file uses.
func check(p *project.Project, files Files, file string, declared values.Declared) (faults error) {
	filler := values.Filler{Set: values.Set{Declared: declared}, Fail: func(int, error) {}, Unknown: func(line int, name string) {
		faults = errors.Join(faults, project.Fault(at(file, line), "standard.value_undeclared", "name", name, "file", at(values.DeclaredFile, 0).File))
	}}
	if file == values.DeclaredFile || isTemplate(file) {
		return nil
	} else if path.Ext(file) == ".sql" {
		filler.SQL(0, string(files[file]))
		return faults
	}
	root, err := project.CheckAlone(at(file, 0).File, files[file])
	if err != nil || path.Dir(file) == "components" {
		return err
	}
	filler.Tree(root)
	var needs struct{ Use, Template yaml.Node }
	if err := root.Decode(&needs); err != nil {
		return errors.Join(faults, &project.Error{At: at(file, 0), Cause: err})
	}
	if template := needs.Template; template.Value != "" && !values.Mentioned(&template) && files[template.Value] == nil {
		return errors.Join(faults, project.Fault(at(file, template.Line), "standard.template_missing", "file", at(templates+"/"+path.Base(template.Value), 0).File))
	}
	name, _, _ := strings.Cut(needs.Use.Value, "@")
	return errors.Join(faults, freezeComponent(p, files, name))
}

// freezeComponent adds one of head office's own, so that a later edit of it does not change the version.
func freezeComponent(p *project.Project, files Files, name string) error {
	names := []string{"components/" + name + ".yaml", "components/" + name + ".yml"}
	if !mayHave(names[0]) || slices.ContainsFunc(names, func(file string) bool { return files[file] != nil }) {
		return nil
	}
	for _, file := range names {
		if content, err := fileset.Content(p.Dir, file); content != nil || err != nil {
			files[file] = plain(file, content)
			return err
		}
	}
	if !slices.Contains(p.Branches.Components, name) {
		return nil
	}
	pack, err := p.Pack(name)
	if err != nil {
		return err
	}
	components, err := Unpack(pack)
	files[names[0]] = components[names[0]]
	return err
}

// Unpack gives the file of each component in a pack.
func Unpack(pack []byte) (Files, error) {
	var components map[string]yaml.Node
	if err := yaml.Unmarshal(pack, &components); err != nil {
		return nil, err
	}
	files := Files{}
	for name, component := range components {
		var text bytes.Buffer
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode(&component); err != nil {
			return nil, err
		}
		files["components/"+name+".yaml"] = text.Bytes()
	}
	return files, nil
}
