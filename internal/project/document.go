package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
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

func decodeDocument[T definition](d *document, target *T) {
	if len(d.faults) == 0 {
		d.conform(d.root, reflect.TypeFor[T]())
	}
	if len(d.faults) == 0 {
		if err := d.root.Decode(target); err != nil {
			d.failYAML(err)
		}
	}
}

// conform reports keys that the type lacks, and lets one value stand for a list of one.
func (d *document) conform(node *yaml.Node, want reflect.Type) {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	decodesItself := reflect.PointerTo(want).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	if decodesItself || want == reflect.TypeFor[yaml.Node]() || node.Kind == yaml.AliasNode {
		return
	}
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" {
		if want.Kind() == reflect.String && node.Value != "" {
			node.Tag = "!!str" // NULL in a list of spellings is a spelling
		}
		return
	}
	switch want.Kind() {
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			only := *node
			*node = yaml.Node{Kind: yaml.SequenceNode, Line: only.Line, Content: []*yaml.Node{&only}}
		}
		for _, item := range node.Content {
			d.conform(item, want.Elem())
		}
	case reflect.Struct:
		d.conformMapping(node, want)
	case reflect.Map:
		if node.Kind != yaml.MappingNode {
			d.failLine(node.Line, "expected names and values here, such as {name: …}")
		}
		for i := 1; i < len(node.Content) && want.Elem() != reflect.TypeFor[*string](); i += 2 {
			d.conform(node.Content[i], want.Elem())
		}
	default:
		if node.Kind != yaml.ScalarNode {
			d.failLine(node.Line, "expected one value here; put text that holds [ or { in quotes")
		}
	}
}

func (d *document) conformMapping(node *yaml.Node, want reflect.Type) {
	var keys []string
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(want) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
			keys, types[key] = append(keys, key), field.Type
		}
	}
	if node.Kind != yaml.MappingNode {
		d.failLine(node.Line, "%s", cmp.Or(slipIn(node.Value, keySlips), "expected keys and values here, such as {"+keys[0]+": …}"))
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if field, ok := types[pair[0].Value]; ok {
			d.conform(pair[1], field)
		} else if cause := slipIn(pair[0].Value, keySlips); cause != "" {
			d.failLine(pair[0].Line, "%q: %s", pair[0].Value, cause)
		} else if node.Style == yaml.FlowStyle && pair[1].Value == "" && !namePattern.MatchString(pair[0].Value) {
			d.failLine(pair[0].Line, "the comma before %q ends a value; put a value with commas in quotes", pair[0].Value)
		} else if pair[0].Value != "<<" {
			d.failLine(pair[0].Line, "%s", Unknown("key", pair[0].Value, keys))
		}
	}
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
	d.faults = append(d.faults, &Error{Position{d.file, line}, fmt.Sprintf(format, args...)})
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
