package project

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project/values"
)

const maxDocumentBytes = 8 << 20

// document is one project file. It gathers the file's faults, so that one run reports them all.
type document struct {
	file   string
	root   *yaml.Node
	faults []error
	// use is set when root has a component written out in it.
	use *use
	// written is root without the project's values, if it names any.
	written *yaml.Node
	// structs spares each column of a feed a walk through its type.
	structs map[reflect.Type]structKeys
}

// definition is what a project file holds.
type definition interface {
	Project | Feed | KPI | Component | Report | Job | Check | ModelSettings | values.Own | values.Declared
}

// readDocument decodes a file into target, with the component that it uses written out.
// The document has faults if that failed.
func readDocument[T definition](dir, file string, target *T) *document {
	d := openDocument(file, filepath.Join(dir, file))
	if file != File && filepath.Dir(file) != componentFolder {
		d.fillValues(dir)
	}
	if len(d.faults) == 0 && slices.Contains(slices.Collect(maps.Values(folders)), filepath.Dir(file)) {
		d.expand(library(dir))
		d.expandWritten()
	}
	decodeDocument(d, target)
	return d
}

func openDocument(file, path string) *document {
	d := &document{file: file, root: mapping()}
	if info, err := os.Stat(path); err == nil && info.Size() > maxDocumentBytes {
		d.fail("", "yaml.file_too_large", "limit", maxDocumentBytes>>20)
		return d
	}
	text, err := os.ReadFile(path)
	if err != nil {
		d.add("", err)
		return d
	}
	return parseDocument(file, text)
}

func parseDocument(file string, text []byte) *document {
	d := &document{file: file, root: mapping()}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&first); err != nil && !errors.Is(err, io.EOF) {
		d.failSyntax(err, string(text))
		return d
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		d.failSyntax(err, string(text))
	} else if err == nil && second.Content[0].ShortTag() != "!!null" {
		d.failLine(second.Line, "yaml.second_document")
	}
	if len(first.Content) == 1 && first.Content[0].ShortTag() != "!!null" {
		d.root = first.Content[0]
		d.refuseTags(d.root, linesOf(string(text)))
	}
	return d
}

// at finds a dotted path such as "columns.2.type", or the deepest part of it that is written.
func (d *document) at(path string) Position {
	line, _ := d.follow(path)
	return Position{File: d.file, Line: line}
}

// has tells whether a path is written, even with no value.
func (d *document) has(path string) bool {
	_, whole := d.follow(path)
	return whole
}

func (d *document) follow(path string) (line int, whole bool) {
	node := d.root
	for step := range strings.SplitSeq(path, ".") {
		var next *yaml.Node
		if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i < len(node.Content) {
			next, line = node.Content[i], node.Content[i].Line
		} else if node.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(node.Content, 2) {
				if pair[0].Value == step {
					next, line = pair[1], pair[0].Line
				}
			}
		}
		if next == nil {
			return line, false
		}
		node = next
	}
	return line, true
}

func (d *document) fail(path string, code message.Code, args ...any) {
	d.add(path, message.New(code, args...))
}

func (d *document) failLine(line int, code message.Code, args ...any) {
	d.addLine(line, message.New(code, args...))
}

func (d *document) add(path string, err error) { d.addLine(d.at(path).Line, err) }

func (d *document) addLine(line int, err error) {
	d.faults = append(d.faults, &Error{At: Position{d.file, line}, Cause: err})
}

// oneOf checks a choice, and fills an empty one with the first of the valid ones.
func oneOf[T ~string](d *document, path string, kind message.Code, value *T, valid ...T) {
	if *value == "" {
		*value = valid[0]
	}
	if !slices.Contains(valid, *value) {
		names := make([]string, len(valid))
		for i, name := range valid {
			names[i] = string(name)
		}
		d.add(path, UnknownName(kind, string(*value), names))
	}
}

func item(list string, index int) string { return list + "." + strconv.Itoa(index) }

// nodeError is for an UnmarshalYAML, which knows the line but not the file.
func nodeError(node *yaml.Node, err error) error {
	return &Error{At: Position{Line: node.Line}, Cause: err}
}
