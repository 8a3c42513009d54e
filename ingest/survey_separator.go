package ingest

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// usualSeparators need no setting, and rareSeparators are taken only where none of those does as well.
const (
	usualSeparators = commonSeparators + hiveSeparator
	rareSeparators  = "，；｜¦丨^~#$!§þ\x02\x03\x05\x07\x0f\x1b\x1c\x1d\x1e\x1f"
)

// signRun leaves out the signs that are common within values.
var signRun = regexp.MustCompile(`[|+@~^#$!%&*=<>:_\-,;¦｜\x01-\x08\x0e-\x1f]{2,}`)

// longSeparators lists the commonest runs of signs that may part fields, longest first.
func longSeparators(text []byte) []string {
	const sample, longest, most = 32 << 10, 6, 12
	counts := map[string]int{}
	for _, run := range signRun.FindAll(text[:min(len(text), sample)], -1) {
		signs := []rune(string(run))
		for start := range signs {
			for end := start + 2; end <= min(start+longest, len(signs)); end++ {
				if mayPart(signs[start:end]) {
					counts[string(signs[start:end])]++
				}
			}
		}
	}
	found := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	found = found[:min(len(found), most)]
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return found
}

// mayPart refuses a run whose first or last sign may belong to a value, and one that is two separators around an empty field.
func mayPart(signs []rune) bool {
	first, last, half := signs[0], signs[len(signs)-1], len(signs)/2
	ends := string([]rune{first, last})
	return !strings.ContainsAny(ends, ",;+-_%*=\x01") && (first == last || !strings.ContainsAny(ends, "$:#")) && (half < 2 || !slices.Equal(signs[:half], signs[half:])) ||
		first == '*' && last == '*' && strings.ContainsRune(string(signs), '|')
}

// split is the first rows of a file, as one separator parts them.
type split struct {
	syntax
	rows  [][]string
	lines []int
	// width is that of the most rows, if it is above 1, and agreeing is how many they are.
	width, agreeing int
}

func splitBy(text []byte, with syntax) *split {
	s := &split{syntax: with}
	s.rows, s.lines = firstRows(text, with)
	byWidth := map[int]int{}
	for _, row := range s.rows {
		width := len(row)
		if byWidth[width]++; width > 1 && (byWidth[width] > s.agreeing || byWidth[width] == s.agreeing && width > s.width) {
			s.width, s.agreeing = width, byWidth[width]
		}
	}
	return s
}

// parted counts the rows that the separator occurs in, which in a ragged file is more than agree.
func (s *split) parted() (n int) {
	for _, row := range s.rows {
		n += min(len(row)-1, 1)
	}
	return n
}

func (s *split) usual() bool {
	return len(s.separator) == 1 && strings.Contains(usualSeparators, s.separator)
}

func (s *split) better(other *split) bool {
	if s.agreeing != other.agreeing {
		return s.agreeing > other.agreeing
	} else if ours, theirs := s.cutsThrough(other), other.cutsThrough(s); ours != theirs {
		return theirs
	}
	return s.width > other.width
}

var decimalCommaAlone = regexp.MustCompile(`^[^,]*(\d,\d+)?$`)

// cutsThrough tells whether the separator parts what the other shows to be values: numbers with a decimal comma, or values with a tab before each.
func (s *split) cutsThrough(other *split) bool {
	within := func(cell string) bool { return !decimalCommaAlone.MatchString(cell) }
	switch s.separator {
	case ",":
		return other.width > 1 && !slices.ContainsFunc(other.rows, func(row []string) bool { return slices.ContainsFunc(row, within) })
	case "\t":
		return other.width > 1 && s.width > 2 && !slices.ContainsFunc(s.rows, func(row []string) bool {
			return len(row) != s.width || !strings.HasSuffix(row[s.width-2], other.separator)
		})
	}
	return false
}

// convincing tells a separator from a sign that the values of one column have.
func (s *split) convincing() bool {
	parts := func(row []string) bool {
		return len(row) == s.width && filled(row) > 1 && !strings.HasPrefix(row[0], "#")
	}
	return slices.ContainsFunc(s.rows, parts) && (len(s.rows[0]) == s.width && 2*s.parted() > len(s.rows) || s.width > 2 && s.agreeing > 1)
}

// findSeparator picks the separator that gives the most rows one width.
func findSeparator(text []byte, with syntax) *split {
	by := func(separator string) *split {
		with.separator = separator
		return splitBy(text, with)
	}
	best := splitBy(text, with)
	for _, r := range usualSeparators {
		// No value has Hive's separator by chance.
		if s := by(string(r)); s.better(best) && (best.separator != hiveSeparator || s.agreeing > best.agreeing) {
			best = s
		}
	}
	head := text[:min(len(text), 32<<10)]
	for _, r := range rareSeparators {
		if !bytes.ContainsRune(head, r) {
			continue
		}
		if s := by(string(r)); s.convincing() && s.agreeing > best.agreeing && s.parted() >= best.parted() {
			best = s
		}
	}
	for _, long := range longSeparators(text) {
		s := by(long)
		// The | of |+| parts rows as evenly, and more finely.
		within := strings.Count(long, best.separator)
		explains := within > 0 && best.width > 0 && (s.width-1)*within >= best.width-1 && s.agreeing >= best.agreeing
		if s.convincing() && s.parted() >= best.agreeing && (explains || s.better(best) && (utf8.RuneCountInString(best.separator) == 1 || s.agreeing > best.agreeing)) {
			best = s
		}
	}
	return best
}

// unescaped gives the split with backslash escapes, if those make the rows more even.
func (s *split) unescaped(text []byte) *split {
	var signs backslashes
	for line := range bytes.Lines(text) {
		signs.add(line[:len(line)-1], s.separator)
	}
	if signs.escapes() {
		if other := splitBy(text, syntax{s.separator, s.literalQuotes, true}); other.width > 1 && len(other.rows)-other.agreeing < len(s.rows)-s.agreeing {
			return other
		}
	}
	return s
}

// terminated tells whether each row ends in the separator. After a comma, a semicolon or a tab, an empty last
// column is likelier; a header shows that by itself, and a file without one keeps the column.
func (s *split) terminated() bool {
	return !strings.Contains(",;\t\x01", s.separator) && s.agreeing > 0 &&
		!slices.ContainsFunc(s.rows, func(row []string) bool { return len(row) == s.width && row[s.width-1] != "" })
}

var groupedDigits = regexp.MustCompile(`\d(,\d{3})+\b`)

// mayBeFixed tells whether lines are padded or of one length, and the separator explains them badly.
func (s *split) mayBeFixed(text []byte) bool {
	head := text[:min(len(text), 32<<10)]
	even := len(s.rows) > 1 && !slices.ContainsFunc(s.rows, func(row []string) bool {
		return len(row[0]) != len(s.rows[0][0]) || strings.Count(row[0], " ") < 2
	})
	return (even || bytes.Contains(head, []byte("  "))) && (2*s.parted() <= len(s.rows) && s.agreeing < 2 || 10*s.parted() < len(s.rows) ||
		s.separator == "," && !bytes.ContainsRune(groupedDigits.ReplaceAll(head[:bytes.LastIndexByte(head, '\n')+1], nil), ','))
}
