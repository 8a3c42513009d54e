package ingest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// longestFooter has room for a summary with its notes.
const longestFooter = 20

// tail keeps the last records of a file.
type tail struct {
	last [longestFooter]keptRecord
	seen int
}

type keptRecord struct {
	line             int64
	cells            []byte
	malformed, total bool
}

func (t *tail) add(record *Record, total bool) {
	kept := &t.last[t.seen%longestFooter]
	t.seen++
	*kept = keptRecord{record.Line, kept.cells[:0], record.Malformed != nil, total}
	for _, cell := range record.Cells {
		kept.cells = append(append(kept.cells, trim(cell)...), 0)
	}
	if len(record.Cells) == 0 {
		kept.cells = append(kept.cells, trim(record.Raw)...)
	}
}

func (t *tail) endsMalformed() bool { return t.seen > 0 && t.last[(t.seen-1)%longestFooter].malformed }

func (r *keptRecord) row() []string {
	return strings.Split(string(bytes.TrimSuffix(r.cells, []byte{0})), "\x00")
}

var (
	signature   = regexp.MustCompile(`(?i)^(制表|填表|审核|复核|经办|打印|导出|(prepared|printed|generated|exported|approved) (by|on|at|in))`)
	remark      = regexp.MustCompile(`(?i)^[#*=-]\D|\D[:：]|\b(rows?|records?|end of|source|notes?)\b|^共|[条笔]$|^注`)
	trailer     = regexp.MustCompile(`(?i)^(t|trl|trailer|eof|end|totals?)[:\d\s.,]*$`)
	summaryWord = regexp.MustCompile(`(?i)total|(\b|_)(count|sum)\b|总|總|合计|笔数`)
)

// headsSummary tells whether a row has the headings of a summary, whose figures are in the next.
func headsSummary(row []string) bool {
	return filled(row) > 1 && slices.ContainsFunc(row, summaryWord.MatchString) &&
		!slices.ContainsFunc(row, func(cell string) bool { return lookOf(cell) > looksWords })
}

// footer gives the last records that are no rows: notes, a trailer, or a summary under its own headings.
// It leaves a row of totals to be checked, and any record that may be a damaged row to be rejected.
func (t *tail) footer(usual looks, width int, recordTypes bool) (footer []keptRecord) {
	started, figures := false, -1
	for i := max(0, t.seen-longestFooter); i < t.seen; i++ {
		record := t.last[i%longestFooter]
		row := record.row()
		like, unlike := usual.compare(row)
		cells := slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" })
		first := append(cells, "")[0]
		odd, lone := record.malformed || unlike > 0, len(cells) == 1 && width > 1
		heading := odd && headsSummary(cells)
		switch {
		case record.total && !heading && (!record.malformed || footer == nil):
			footer, started = nil, true
		case record.total, heading, len(cells) == figures,
			trailer.MatchString(first) && (recordTypes || record.malformed && len(row) != width),
			odd && (like == 0 || lone) && remark.MatchString(first),
			like == 0 && len(cells) < width && signature.MatchString(first),
			started && like == 0 && (record.malformed || lone) && (unlike > 0 || footer != nil):
			footer, started = append(footer, record), true
		default:
			footer, started = nil, false
		}
		if figures = -1; heading {
			figures = len(cells)
		}
	}
	return footer
}
