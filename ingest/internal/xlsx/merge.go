package xlsx

import (
	"bufio"
	"bytes"
	"fmt"
	"regexp"

	"github.com/decant-etl/decant/ingest/internal/sheet"
)

var mergeTag = regexp.MustCompile(`^mergeCell\s[^>]*?\bref\s*=\s*["'](\w+):(\w+)["']`)

// merges lists a sheet's merged ranges from the top. They are stored after the rows, so this
// takes a pass of its own, which only searches the bytes: rows finds any fault in the XML.
func (w *Workbook) merges(part string) ([]sheet.Merge, error) {
	content, err := w.content(part)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	var merges sheet.Merges
	tags := bufio.NewScanner(content)
	tags.Buffer(make([]byte, 64<<10), sheet.MaxRowBytes)
	tags.Split(nextMergeTag)
	for tags.Scan() {
		if corners := mergeTag.FindSubmatch(tags.Bytes()); corners != nil {
			left, top := place(string(corners[1]))
			right, bottom := place(string(corners[2]))
			if err := merges.Add(sheet.Merge{Top: top, Bottom: bottom, Left: left - 1, Right: right - 1}); err != nil {
				return nil, err
			}
		}
	}
	if err := tags.Err(); err != nil {
		return nil, sheet.Damaged(fmt.Errorf("%s: %w", part, err))
	}
	return merges.FromTheTop(), nil
}

func nextMergeTag(text []byte, _ bool) (advance int, tag []byte, err error) {
	const name = "mergeCell"
	start := bytes.Index(text, []byte(name))
	if start < 0 {
		return max(0, len(text)-len(name)), nil, nil
	}
	length := bytes.IndexByte(text[start:], '>')
	if length < 0 {
		return start, nil, nil
	}
	return start + length, text[start : start+length], nil
}
