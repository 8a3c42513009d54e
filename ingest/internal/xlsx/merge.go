package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// Merge is a range of cells that shows the value of its first. Rows count from 1, and columns are
// indexes of Row.Cells. Both ends are part of it.
type Merge struct{ Top, Bottom, Left, Right int }

var mergeTag = regexp.MustCompile(`^mergeCell\s[^>]*?\bref\s*=\s*["'](\w+):(\w+)["']`)

// Merges lists a sheet's merged ranges from the top. They are stored after the rows, so this
// takes a pass of its own, which only searches the bytes: Rows finds any fault in the XML.
func (w *Workbook) Merges(sheet Sheet) ([]Merge, error) {
	content, err := w.content(sheet.part)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	var merges []Merge
	tags := bufio.NewScanner(content)
	tags.Buffer(make([]byte, 64<<10), maxRowBytes)
	tags.Split(nextMergeTag)
	for tags.Scan() {
		if corners := mergeTag.FindSubmatch(tags.Bytes()); corners != nil {
			left, top := place(string(corners[1]))
			right, bottom := place(string(corners[2]))
			if left > 0 && left <= right && right <= maxColumns && top > 0 && top <= bottom {
				merges = append(merges, Merge{top, bottom, left - 1, right - 1})
			}
		}
		if len(merges) > maxElements {
			return nil, message.Error("xlsx.too_many_merges", "limit", maxElements)
		}
	}
	if err := tags.Err(); err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", sheet.part, err))
	}
	slices.SortFunc(merges, func(a, b Merge) int { return cmp.Compare(a.Top, b.Top) })
	return merges, nil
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
