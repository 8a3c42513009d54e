package project

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/width"

	"github.com/decant-etl/decant/internal/base/message"
)

// UnknownName complains of a name that is not among the valid ones. Noun says what kind of thing it should name.
func UnknownName(noun message.Code, name string, valid []string) error {
	const fullWidth = "，、；：【】｛｝“”‘’"
	kind := message.New(noun)
	switch nearest, near := Nearest(name, valid); {
	case len(valid) == 0:
		return message.Error("name.none_exists", "kind", kind, "name", name)
	case strings.ContainsAny(name, fullWidth) && !strings.ContainsAny(nearest, fullWidth):
		return message.Error("name.full_width", "kind", kind, "name", name)
	case near:
		return message.Error("name.unknown", "kind", kind, "name", name, "nearest", nearest)
	}
	return message.Error("name.not_among", "kind", kind, "name", name, "valid", Choices(valid))
}

// Choices lists valid names for a message.
func Choices(valid []string) string {
	const most = 80 // all the keys of `source` fit
	var quoted []string
	for _, name := range valid[:min(len(valid), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(valid) > most {
		quoted = append(quoted, message.Text("name.and_more", "count", len(valid)-most))
	}
	return strings.Join(quoted, ", ")
}

// Nearest picks the valid name that name is likeliest to be a slip for, if there is one.
// Of those with equally few edits it takes one that holds name.
func Nearest(name string, valid []string) (nearest string, near bool) {
	fold := func(text string) string { return strings.ToLower(width.Fold.String(text)) }
	typed, least := fold(name), 0
	for _, candidate := range valid {
		meant := fold(candidate)
		edits := levenshtein.ComputeDistance(typed, meant)
		if !misspelt(typed, meant, edits) && !partOf(typed, meant) && !partOf(meant, typed) {
			continue
		}
		if !near || edits < least || edits == least && strings.Contains(candidate, name) {
			nearest, near, least = candidate, true, edits
		}
	}
	return nearest, near
}

// misspelt allows three edits in eight letters, one in a name of two, or two letters that have changed places.
func misspelt(typed, meant string, edits int) bool {
	length := max(utf8.RuneCountInString(typed), utf8.RuneCountInString(meant))
	sorted := func(text string) []rune { return slices.Sorted(slices.Values([]rune(text))) }
	return 8*edits <= 3*length || edits == 1 && length == 2 || edits == 2 && slices.Equal(sorted(typed), sorted(meant))
}

// partOf tells whether a name is the start of a longer one, or one of its words.
func partOf(short, long string) bool {
	const telling = 3
	return len(short) >= telling && strings.HasPrefix(long, short) || short != "" && slices.Contains(strings.Split(long, "_"), short)
}
