// Package standard has head office's numbered versions of the definitions that its branches run.
//
// Head office freezes its folder standard/ as a version. A branch takes a version into its own files, whole or not at all,
// and tells head office what it runs. Package branch carries both.
package standard

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/project/values"
)

const templates = "templates"

// Files are contents by their paths in a branch's project.
type Files map[string][]byte

// Version is one of the standard. Number is 0 for none.
type Version struct {
	Number int   `json:"number"`
	Files  Files `json:"files"`
}

// paths lists those that any of some Files has, in order.
func paths(all ...Files) (found []string) {
	for _, files := range all {
		found = slices.AppendSeq(found, maps.Keys(files))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Digest identifies the files.
func (f Files) Digest() string {
	hash := sha256.New()
	for _, file := range paths(f) {
		_, _ = fmt.Fprintf(hash, "%q %d %s", file, len(f[file]), f[file])
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// changedFrom lists the files that were added, changed or removed.
func (f Files) changedFrom(old Files) []string {
	return slices.DeleteFunc(paths(f, old), func(file string) bool { return fileset.Equal(f[file], old[file]) })
}

func isTemplate(file string) bool {
	return path.Dir(file) == templates && path.Clean(file) == file && strings.EqualFold(path.Ext(file), ".xlsx") && !strings.Contains(file, `\`)
}

// mayHave tells whether a standard may have a file. A branch's settings and values are its own.
func mayHave(file string) bool {
	return file == values.DeclaredFile || isTemplate(file) || path.Dir(file) != "." && project.CheckFilePath(file) == nil
}

// plain is a file as it would be had Windows not saved it.
func plain(file string, content []byte) []byte {
	if content == nil || isTemplate(file) {
		return content
	}
	if text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), content); err == nil {
		content = text
	}
	return append([]byte{}, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))...)
}

// differs tells whether two contents say other things, whatever their layout and comments. For YAML it also names the keys that differ.
func differs(file string, a, b []byte) (differ bool, keys []string) {
	a, b = plain(file, a), plain(file, b)
	switch {
	case fileset.Equal(a, b):
		return false, nil
	case a == nil || b == nil || isTemplate(file):
		return true, nil
	case path.Ext(file) == ".sql":
		return method.OfSQL(string(a)) != method.OfSQL(string(b)), nil
	}
	ours, sound := method.OfKeys(a)
	theirs, soundToo := method.OfKeys(b)
	for _, key := range slices.Concat(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs))) {
		if ours[key] != theirs[key] {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys != nil || !sound || !soundToo, slices.Compact(keys)
}

func same(file string, a, b []byte) bool {
	differ, _ := differs(file, a, b)
	return !differ
}

// digestOf is the same for contents that do not differ.
func digestOf(file string, content []byte) string {
	content = plain(file, content)
	if path.Ext(file) == ".sql" {
		return method.OfSQL(string(content))
	} else if keys, sound := method.OfKeys(content); sound {
		content = fmt.Append(nil, keys)
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(content))
}
