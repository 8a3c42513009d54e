package values

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// SQLComment is a pattern for ClickHouse's comments.
const SQLComment = `(?:--|//|#[ !])[^\n]*|/\*.*?\*/`

var (
	// inSQL also matches text, quoted names and comments, in which a reference means something else.
	inSQL  = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\x60(?:[^\x60\\]|\\.)*\x60|` + SQLComment + `|` + reference)
	number = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

	// The SQL around a reference says what its value must be.
	endsInIn    = regexp.MustCompile(`(?i)\bIN\s*(\(\s*)?$`)
	endsInOrder = regexp.MustCompile(`(?i)(<=?|(^|[^<-])>=?|\bBETWEEN(\s+\S+\s+AND)?)[\s(]*$`)
	startsOrder = regexp.MustCompile(`^\s*(>|<[^>])`)
	// ordered matches a number, a code of digits, a date or a time.
	ordered = regexp.MustCompile(`^(-?\d+(\.\d+)?|\d{4}-\d\d(-\d\d)?|(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d(:\d\d(\.\d+)?)?)$`)
	// amount matches a number as people write it, with a unit or with groups of digits.
	amount = regexp.MustCompile(`^-?([¥￥$]\d[\d,.]*|\d[\d,.]* ?[百千万亿元%％]+|\d{1,3}([,，]\d{3})+(\.\d+)?)$`)
)

func escaping(quote string) *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`)
}

// SQL writes each value so that it stays one operand, or stays within the quotes that it is in.
func (f Filler) SQL(line int, sql string) string {
	var filled strings.Builder
	done := 0
	for _, at := range inSQL.FindAllStringIndex(sql, -1) {
		token := sql[at[0]:at[1]]
		if quote := token[:1]; strings.Contains("'\"`", quote) {
			token = f.text(line, token, escaping(quote))
		} else if quote == "$" {
			token = f.operand(line, sql[:at[0]], token, sql[at[1]:])
		}
		filled.WriteString(sql[done:at[0]] + token)
		done = at[1]
	}
	return filled.String() + sql[done:]
}

// operand is the value of a reference that stands outside quotes, between two pieces of SQL.
func (f Filler) operand(line int, before, reference, after string) string {
	name, value := nameIn(reference), f.find(line, reference)
	if value == nil {
		return reference
	}
	items := value.Content
	switch text := value.Value; {
	case value.Kind == yaml.MappingNode || slices.ContainsFunc(items, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }):
		f.Fail(line, message.Error("values.not_for_sql", "reference", reference))
		return reference
	case value.Kind == yaml.SequenceNode:
	case endsInIn.MatchString(before):
		if items = []*yaml.Node{value}; text == "" || severalItems.MatchString(text) {
			f.Fail(line, message.Error("values.not_a_list", "name", name, "place", f.placeOf(name, value), "value", text))
		}
	case value.ShortTag() != "!!str" && number.MatchString(text):
		return "(" + text + ")"
	default:
		usual := f.Declared[name].Default
		numeric := endsInOrder.MatchString(before) || startsOrder.MatchString(after) ||
			usual.Style == 0 && number.MatchString(usual.Value) || value.Style == 0 && amount.MatchString(text)
		if numeric && !ordered.MatchString(text) {
			f.Fail(line, message.Error("values.not_a_number", "name", name, "place", f.placeOf(name, value), "value", text))
		}
		return quoted(value)
	}
	if len(items) == 0 {
		return "(NULL)"
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = quoted(item)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// placeOf is the file and the line that give a name its value.
func (s Set) placeOf(name string, value *yaml.Node) string {
	if own := s.Own[name]; own.IsZero() || own.ShortTag() == "!!null" {
		return fmt.Sprint(DeclaredFile, ":", value.Line)
	}
	return fmt.Sprint(File, ":", value.Line)
}

func quoted(value *yaml.Node) string { return "'" + escaping("'").Replace(value.Value) + "'" }

// Unfilled names the first ${NAME} that is left outside the quotes and comments of some SQL.
// It finds none in SQL that may have a heredoc, whose words are text.
func Unfilled(sql string) string {
	if strings.Contains(inSQL.ReplaceAllString(sql, ""), "$") {
		return ""
	}
	for _, token := range inSQL.FindAllString(sql, -1) {
		if token[0] == '$' {
			return nameIn(token)
		}
	}
	return ""
}
