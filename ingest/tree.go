package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/badbytes"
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
	// headText is the start of a document, as its parser has it.
	headText []byte
	checked  rowCheck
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

// locate decides the path, from the feed or else from an outline of the first MiB, and returns the text with its bad bytes escaped.
func (t *tree) locate(sketch func(head []byte, o *outline)) (io.Reader, error) {
	text := bufio.NewReaderSize(badbytes.Escape(t.text()), maxRecordBytes)
	head, err := text.Peek(maxRecordBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(trim(head)) == 0 {
		return nil, errEmpty
	}
	t.headText, t.checked = slices.Clone(head), t.rowCheck()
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
	if err := t.checked.end(); err != nil {
		return err
	}
	// A survey learns no names from records with bad bytes.
	if t.survey != nil && t.leftOut == nil {
		if err := t.checked.count.wrongEncoding(t.encoding, 1); err != nil {
			return err
		}
	}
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

// explain prefers bad bytes as the cause of a syntax error on their line, since the wrong encoding breaks names and quotes.
func (t *tree) explain(syntax error, line int64) error {
	at := int64(0)
	for text := range bytes.Lines(t.headText) {
		if at++; at == line {
			text = bytes.ToValidUTF8(text, nil) // the head may end inside a character
			return cmp.Or(checkText(badbytes.Unescape(text), t.encoding, line), syntax)
		}
	}
	return syntax
}

func longBranch(line int64) error {
	return message.Error("file.value_too_long", "line", line, "cause", errLongRecord)
}
