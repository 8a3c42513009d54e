package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxDocumentBytes = 8 << 20

// document is one project file. It gathers the file's faults, so that one run reports them all.
type document struct {
	file   string
	root   *yaml.Node
	faults []error
	// use is set when root has a component written out in it.
	use *use
}

// definition is what a project file holds.
type definition interface {
	Project | Feed | KPI | Component | Job | Check
}

// readDocument decodes a file into target, with the component that it uses written out.
// The document has faults if that failed.
func readDocument[T definition](dir, file string, target *T) *document {
	d := openDocument(file, filepath.Join(dir, file))
	if len(d.faults) == 0 && slices.Contains(slices.Collect(maps.Values(folders)), filepath.Dir(file)) {
		d.expand(library(dir))
	}
	decodeDocument(d, target)
	return d
}

func openDocument(file, path string) *document {
	d := &document{file: file, root: mapping()}
	if info, err := os.Stat(path); err == nil && info.Size() > maxDocumentBytes {
		d.fail("", "the file is larger than %d MiB", maxDocumentBytes>>20)
		return d
	}
	text, err := os.ReadFile(path)
	if err != nil {
		d.fail("", "%v", err)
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
		d.failLine(second.Line, "a second document starts here; keep one definition in a file")
	}
	if len(first.Content) == 1 && first.Content[0].ShortTag() != "!!null" {
		d.root = first.Content[0]
		d.refuseTags(d.root, linesOf(string(text)))
	}
	return d
}

// at finds a dotted path such as "columns.2.type", or the deepest part of it that is written.
func (d *document) at(path string) Position {
	node, line := d.root, 0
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
			break
		}
		node = next
	}
	return Position{File: d.file, Line: line}
}

func (d *document) fail(path, format string, args ...any) {
	d.failLine(d.at(path).Line, format, args...)
}

func (d *document) failLine(line int, format string, args ...any) {
	d.faults = append(d.faults, &Error{At: Position{d.file, line}, Message: fmt.Sprintf(format, args...)})
}

// oneOf checks a choice, and fills an empty one with the first of the valid ones.
func oneOf[T ~string](d *document, path, kind string, value *T, valid ...T) {
	if *value == "" {
		*value = valid[0]
	}
	if !slices.Contains(valid, *value) {
		names := make([]string, len(valid))
		for i, name := range valid {
			names[i] = string(name)
		}
		d.fail(path, "%s", Unknown(kind, string(*value), names))
	}
}

func item(list string, index int) string { return list + "." + strconv.Itoa(index) }

func nodeError(node *yaml.Node, message string) error {
	return fmt.Errorf("line %d: %s", node.Line, message)
}
