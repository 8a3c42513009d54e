package ingest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// labelKind is how much a cell's words say that its row is a total.
type labelKind int

const (
	unlabelled labelKind = iota
	// labelPart is a name with the word, as in North Total, which may also be a customer's.
	labelPart
	// labelPartCJK is one such as 东区小计, which may also end a remark.
	labelPartCJK
	// labelTotal is the word alone, which is also a company.
	labelTotal
	labelSubtotal
	labelGrandTotal
)

// label is a cell that may mark a total.
type label struct {
	kind labelKind
	// of is the name in a label for a part, and suffix tells whether the word follows it.
	of     string
	suffix bool
	// measure is set for a word that may also name a reading, as 总额 does.
	measure bool
	// cell is its place in the record.
	cell int
}

// labelEnd is what may follow the word: a unit in brackets, or a colon and a figure.
const labelEnd = `(?: ?\([^()]{0,20}\))? ?(?::.*)?$`

var (
	grandLabel    = regexp.MustCompile(`^(?:(?:[合总總共] ?[计計]|总 ?合 ?计)(?:金额| ?/? ?(?:grand )?total)?|grand[ -]?totals?)` + labelEnd)
	subtotalLabel = regexp.MustCompile(`^(?:小 ?[计計]|本页[合小]计|承前页|过次页|sub[ -]?totals?|page totals?)` + labelEnd)
	totalLabel    = regexp.MustCompile(`^(?:totals?|sum|总金?额|总和)` + labelEnd)
	partLabelCJK  = regexp.MustCompile(`^(?:(.*?) ?(?:[合总總小累][计計]|汇总)|[合总總小][计計] ?- ?(.+))` + labelEnd)
	partLabel     = regexp.MustCompile(`^(?:(.+?) (?:- )?(?:sub-?)?totals?|(?:sub-?)?totals? (?:for |of |- )?(.+?))` + labelEnd)
)

// totalWords are in every label. Most pieces have none, and need no look at their cells.
var totalWords = [][]byte{[]byte("otal"), []byte("OTAL"), []byte("计"), []byte("計"), []byte("总"), []byte("页"), []byte("Sum"), []byte("SUM")}

func mayHaveLabel(text []byte) bool {
	return slices.ContainsFunc(totalWords, func(word []byte) bool { return bytes.Contains(text, word) })
}

// labelStart spares common words, such as 会计 and 总行, the closer look.
var labelStart = regexp.MustCompile(`otal|OTAL|S[uU]|[合总總共小累][\s\p{Z}]*[计計]|总(?:金?额|和)|汇总|[前次]页`)

const longestLabel = 120

// labelOf finds the cell that says most.
func labelOf(cells [][]byte) (best label) {
	for i, cell := range cells {
		if len(cell) < len("Sum") || len(cell) > longestLabel || !mayHaveLabel(cell) || !labelStart.Match(cell) {
			continue
		}
		found := readLabel(foldLabel(string(cell)))
		found.cell = i
		if found.kind > best.kind {
			best = found
		}
	}
	return best
}

func foldLabel(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToLower(width.Fold.String(text)), coltype.Invisible), " ")
	return strings.Trim(text, "*#-=【】[]<> ")
}

func readLabel(text string) label {
	switch {
	case grandLabel.MatchString(text):
		return label{kind: labelGrandTotal}
	case subtotalLabel.MatchString(text):
		return label{kind: labelSubtotal}
	case totalLabel.MatchString(text):
		return label{kind: labelTotal, measure: !strings.HasPrefix(text, "total")}
	}
	kind, names := labelPartCJK, partLabelCJK.FindStringSubmatch(text)
	if names == nil {
		kind, names = labelPart, partLabel.FindStringSubmatch(text)
	}
	if names == nil {
		return label{}
	}
	return label{kind: kind, of: names[1] + names[2], suffix: names[2] == ""}
}

// startsAsTotal tells whether a row's first filled cell is a total's word alone.
func startsAsTotal(cells [][]byte) bool {
	first := slices.IndexFunc(cells, func(cell []byte) bool { return len(trim(cell)) > 0 })
	return first >= 0 && labelOf(cells[first:first+1]).kind >= labelTotal
}
