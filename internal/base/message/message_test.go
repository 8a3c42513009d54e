package message

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"golang.org/x/text/language"
)

func useSampleCatalogue(t *testing.T) {
	real := embedded
	t.Cleanup(func() { embedded = real })
	embedded = openCatalogue(fstest.MapFS{
		"catalogue/en/file.yaml": {Data: []byte(`
file.unreadable: 'cannot read {{quote .file}}: {{.cause}}'
file.empty: '{{.file}} is empty'
file.short: '{{.count}} short'
file.rows: {one: 'one row', other: '{{.count}} rows'}`)},
		"catalogue/zh/file.yaml": {Data: []byte(`
file.unreadable: '无法读取 {{quote .file}}：{{.cause}}'
file.empty: '{{.file}} 是空的'`)},
	})
}

func TestWording(t *testing.T) {
	useSampleCatalogue(t)
	buffer := []byte("a.csv")
	early := New("file.empty", "file", buffer)
	clear(buffer)
	for want, m := range map[string]*Message{
		"a.csv is empty":              early,
		"{{.file}} <b> %s is empty":   New("file.empty", "file", "{{.file}} <b> %s"),
		`cannot read "a\"\n": closed`: New("file.unreadable", "file", "a\"\n", "cause", errors.New("closed")),
		"one row":                     New("file.rows", "count", uint64(1)),
		"2 rows":                      New("file.rows", "count", 2),
		"1 short":                     New("file.short", "count", 1),
		"file.gone map[file:a.csv]":   New("file.gone", "file", "a.csv"),
	} {
		if got := m.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestErrorsWrap(t *testing.T) {
	err := fmt.Errorf("orders: %w", Error("file.unreadable", "file", "a.csv", "cause", &fs.PathError{Err: fs.ErrNotExist}))
	if _, found := errors.AsType[*fs.PathError](err); !found || !errors.Is(err, fs.ErrNotExist) {
		t.Error("the cause is not in the chain")
	}
	if got := CodeOf(err); got != "file.unreadable" {
		t.Errorf("code = %q", got)
	}
	if got := CodeOf(fs.ErrNotExist); got != Unknown {
		t.Errorf("code of a library's error = %q", got)
	}
}

func TestTranslateReachesThroughWrappers(t *testing.T) {
	useSampleCatalogue(t)
	cause := fmt.Errorf("a.zip: %w", Error("file.empty", "file", "a.csv"))
	err := errors.Join(Error("file.unreadable", "file", "a.zip", "cause", cause), Error("file.rows", "count", 2), fs.ErrClosed)
	want := "无法读取 \"a.zip\"：a.zip: a.csv 是空的\n2 rows\nfile already closed"
	if got := Translate(err, language.SimplifiedChinese); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
