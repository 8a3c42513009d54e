package project

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/decant-etl/decant/internal/project/values"
)

// filler reads the values of the project in dir, for one of its files.
func (d *document) filler(dir, file string) values.Filler {
	f := values.Filler{Fail: func(line int, err error) { d.faults = append(d.faults, &Error{At: Position{file, line}, Cause: err}) }}
	own := readOptional(dir, values.File, &f.Own)
	values.FindSlips(own.root, own.addLine)
	d.faults = slices.Concat(d.faults, own.faults, readOptional(dir, values.DeclaredFile, &f.Declared).faults)
	return f
}

func readOptional[T definition](dir, file string, target *T) *document {
	if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
		return &document{file: file, root: mapping()}
	}
	d := openDocument(file, filepath.Join(dir, file))
	decodeDocument(d, target)
	return d
}

// readValues looks at the names that a branch sets, but that nothing declares or uses. Most only get a warning, since
// another version of the standard may use them. One that looks like a slip for a value that is not set is a fault.
func (p *Project) readValues() []*document {
	var set values.Set
	if declared := readOptional(p.Dir, values.DeclaredFile, &set.Declared); len(set.Declared) == 0 {
		return []*document{declared}
	}
	d := readOptional(p.Dir, values.File, &set.Own)
	unset := slices.DeleteFunc(slices.Sorted(maps.Keys(set.Declared)), func(name string) bool { return d.has(name) })
	for _, name := range slices.Sorted(maps.Keys(set.Own)) {
		if _, declared := set.Declared[name]; declared || p.mentions(name) {
			continue
		}
		if meant, near := Nearest(name, unset); near {
			d.fail(name, "values.misspelt", "name", name, "nearest", meant)
		} else {
			p.warn(d.at(name), "values.unused", "name", name)
		}
	}
	return []*document{d}
}

func (p *Project) mentions(value string) bool {
	return slices.ContainsFunc(p.Files(), func(file string) bool {
		text, _ := os.ReadFile(p.Path(file)) // the file's own reader tells of a failure
		return bytes.Contains(text, []byte("${"+value+"}"))
	})
}

// ParseDeclared reads the declarations of a standard's values.
func ParseDeclared(file string, text []byte) (declared values.Declared, err error) {
	d := parseDocument(file, text)
	decodeDocument(d, &declared)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		values.FindSlips(new(declared[name].Default), d.addLine)
	}
	return declared, errors.Join(d.faults...)
}
