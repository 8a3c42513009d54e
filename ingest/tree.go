package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/notation"
	"github.com/decant-etl/decant/internal/base/message"
)

// maxDepth bounds the nesting of JSON and XML.
const maxDepth = markup.MaxDepth

// tree is what JSON and XML share: records that lie at a path, and name their own values.
type tree struct {
	*source
	*namedCells
	to        sink
	enclosing []*enclosing

	// path leads from the top to each record. likely is where the start of the file has the feed's names.
	path, likely []string
	// reached is set once the place of the records was met, even if there are none.
	reached bool
	records int64
	passed  []string
}

func (s *source) newTree() (*tree, error) {
	t := &tree{source: s, namedCells: newNamedCells(s.wanted, foldPath), enclosing: enclosingOf(s.wanted)}
	if at := slices.IndexFunc(s.wanted, func(w want) bool { return w.pattern != nil }); at >= 0 {
		return nil, message.Error("file.pattern_without_header", "pattern", s.wanted[at].name)
	}
	if s.survey != nil {
		t.to = discard{}
		return t, nil
	}
	var err error
	t.to, err = s.open(newHeader(s.wanted, namesOf(s.wanted)))
	return t, err
}

// locate decides the path, from the feed or else from an outline of the first MiB, and returns the text.
func (t *tree) locate(sketch func(head []byte, o *outline)) (io.Reader, error) {
	text := bufio.NewReaderSize(transform.NewReader(t.text(), encoding.UTF8Validator), maxRecordBytes)
	head, err := text.Peek(maxRecordBytes)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return nil, checkText(append(slices.Clone(head), 0xff), t.encoding, 1)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(trim(head)) == 0 {
		return nil, errEmpty
	}
	if err := checkText(bytes.ToValidUTF8(head, nil), t.encoding, 1); err != nil { // the head may end inside a character
		return nil, err
	}
	o := newOutline()
	sketch(head, o)
	t.likely, err = o.recordPath(t.source.wanted)
	t.path = t.likely
	if declared := t.settings.Records; declared != "" {
		t.path, err = notation.Steps(declared), nil
	} else if t.survey != nil {
		t.survey.records = joinPath(t.path)
	}
	return text, err
}

func joinPath(steps []string) string { return "/" + strings.Join(steps, "/") }

// onPath tells whether a name is the path's step at a depth.
func (t *tree) onPath(depth int, name string) bool {
	step := t.path[depth]
	return step == name || step == "*" || foldName(step) == foldName(name)
}

// pass notes a branch beside the path, since it may hold records too.
func (t *tree) pass(depth int, name string) {
	const most = 100
	if branch := joinPath(append(t.path[:depth:depth], name)); len(t.passed) < most && !slices.Contains(t.passed, branch) {
		t.passed = append(t.passed, branch)
	}
}

// add passes on the record that the named cells hold.
func (t *tree) add(record *Record) error {
	t.complete(record)
	if len(record.Cells) == 0 && record.Malformed == nil {
		return nil
	}
	t.records++
	return t.passOut(record, 0)
}

// endDocument fails rather than read a file as empty whose records lie elsewhere.
func (t *tree) endDocument() error {
	if t.records == 0 && len(t.likely) > 0 && !slices.Equal(t.likely, t.path) {
		return message.Error("file.records_elsewhere", "path", joinPath(t.path), "likely", joinPath(t.likely))
	}
	if !t.reached {
		return message.Error("file.records_missing", "path", joinPath(t.path))
	}
	if t.passed != nil && t.settings.Records == "" {
		t.notice(message.Text("file.records_guessed", "path", joinPath(t.path), "others", quoteAll(t.passed)))
	}
	return t.end()
}

func (t *tree) end() error {
	if t.survey != nil {
		return t.survey.take(newHeader(nil, t.leftOut))
	}
	if err := t.check(); err != nil {
		return err
	}
	if t.leftOut != nil {
		t.noteLeftOut(t.leftOut)
	}
	return t.to.flush()
}

// explain words an error of the text under a document.
func (t *tree) explain(err error, line int64) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return notEncoded(t.encoding, line)
	}
	return err
}

func longBranch(line int64) error {
	return message.Error("file.value_too_long", "line", line, "cause", errLongRecord)
}
