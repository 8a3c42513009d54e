package project

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project/values"
)

// fillValues keeps the document as it is written, too.
func (d *document) fillValues(dir string) {
	if len(d.faults) == 0 && values.Mentioned(d.root) {
		filler := d.filler(dir, d.file)
		d.written, d.root = d.root, filler.Tree(d.root)
		filler.Declared.Stamp(d.written)
	}
}

// expandWritten puts the component under what is written, whose `with` may still name values.
func (d *document) expandWritten() {
	if d.written == nil || d.use == nil {
		return
	}
	u := use{Component: d.use.Component, values: maps.Clone(d.use.values)}
	for pair := range slices.Chunk(cmp.Or(takeKey(d.written, "with"), mapping()).Content, 2) {
		if parameter := u.Parameters[pair[0].Value]; parameter != nil {
			u.values[pair[0].Value] = parameter.accept(&document{root: mapping()}, pair[0].Value, cmp.Or(pair[1].Alias, pair[1]))
		}
	}
	d.written = overlay(u.fill(u.body, ""), d.written)
}

func (d *document) asWritten() *yaml.Node {
	if d == nil {
		return mapping()
	}
	return cmp.Or(d.written, d.root)
}

// Written is the feed's file with its component written out, but without the project's own values. It must not be changed.
func (f *Feed) Written() *yaml.Node { return f.document.asWritten() }

// Written is like a feed's.
func (k *KPI) Written() *yaml.Node { return k.document.asWritten() }

// CheckAlone finds the faults of a definition that need no other file and no value: those of its syntax and its keys.
// File names it in messages, and lies in a folder of definitions.
func CheckAlone(file string, text []byte) (root *yaml.Node, err error) {
	d := parseDocument(file, text)
	root, d.root = d.root, withoutValues(d.root)
	takeKey(d.root, "use")
	takeKey(d.root, "with")
	if len(d.faults) == 0 {
		d.conform(d.root, map[string]reflect.Type{
			"dictionaries": reflect.TypeFor[Feed](), "feeds": reflect.TypeFor[Feed](), ModelFolder: reflect.TypeFor[ModelSettings](), "kpis": reflect.TypeFor[KPI](),
			ReportFolder: reflect.TypeFor[Report](), componentFolder: reflect.TypeFor[Component](), "jobs": reflect.TypeFor[Job](), "checks": reflect.TypeFor[Check](),
		}[filepath.Base(filepath.Dir(file))])
	}
	return root, errors.Join(d.faults...)
}

// withoutValues is a copy that has null wherever a value would stand.
func withoutValues(node *yaml.Node) *yaml.Node {
	if values.Whole(node) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	bare := *node
	bare.Content = nil
	for _, child := range node.Content {
		bare.Content = append(bare.Content, withoutValues(child))
	}
	return &bare
}

func (m *Model) fillValues(dir string, d *document) {
	if m.Written = m.Query.Text; strings.Contains(m.Written, "${") {
		filler := d.filler(dir, m.Query.At.File)
		m.Written, m.Query.Text = filler.Declared.Stamped(m.Written), filler.SQL(0, m.Written)
		if name := values.Unfilled(m.Query.Text); name != "" && len(d.faults) == 0 {
			filler.Fail(0, message.Error("values.missing", "name", name, "file", values.File))
		}
	}
}
