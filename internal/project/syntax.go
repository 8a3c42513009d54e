package project

import (
	"errors"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// slip is a way in which people mistype YAML. It is looked for only where the file is at fault already.
type slip struct {
	pattern *regexp.Regexp
	cause   error
}

const keyStart = `(^[\s-]*|[{,]\s*)`

var keySlips = []slip{
	{regexp.MustCompile(`^ *[\x{3000}\x{a0}]`), message.Error("yaml.wide_indent")},
	{regexp.MustCompile(`，\s*[a-z_]+[:：]`), message.Error("yaml.wide_comma")},
	{regexp.MustCompile(`^[\pL_]+：|` + keyStart + `[a-z_]+：`), message.Error("yaml.wide_colon")},
	{regexp.MustCompile(`^[\pL_]+:[^\s/]|` + keyStart + `[a-z_]+:[^\s/]`), message.Error("yaml.no_space_after_colon")},
	{regexp.MustCompile(`^\s*-[{\pL]`), message.Error("yaml.no_space_after_dash")},
}

var lineSlips = slices.Concat([]slip{
	// An indented fence may be part of a text, unless it opens YAML.
	{regexp.MustCompile("^(```|~~~)|^\\s*```ya?ml"), message.Error("yaml.fence")},
	{regexp.MustCompile(`^ *\t`), message.Error("yaml.tab_indent")},
}, keySlips, []slip{
	{regexp.MustCompile(`\[[^\]]*，`), message.Error("yaml.wide_comma")},
	{regexp.MustCompile(`(: |[\[,]|^\s*- )\s*[*%@!` + "`]"), message.Error("yaml.sign_unquoted")},
	{regexp.MustCompile(`^[\s-]*[a-z_]+: [^{\[]*:(\s|$)`), message.Error("yaml.colon_unquoted")},
})

func slipIn(text string, slips []slip) error {
	if at := slices.IndexFunc(slips, func(s slip) bool { return s.pattern.MatchString(text) }); at >= 0 {
		return slips[at].cause
	}
	return nil
}

// advice is added to the library's messages that have these words.
var advice = []struct {
	words string
	text  error
}{
	{"UTF-8", message.Error("yaml.not_utf8")},
	{"escape", message.Error("yaml.backslash")},
	{"hexdecimal", message.Error("yaml.backslash")},
	{"expected ','", message.Error("yaml.bracket_open")},
	{"expected key", message.Error("yaml.key_expected")},
	{"expected '-'", message.Error("yaml.indentation")},
	{"mapping values", message.Error("yaml.indentation")},
	{"end of stream", message.Error("yaml.quote_open")},
}

var (
	yamlLine = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?((?s).*)$`)
	// countedFromZero matches the messages of the library's parser. Its scanner counts lines from 1.
	countedFromZero = regexp.MustCompile(`^did not find expected (','|<|node)`)
	// placedAtItsBlock matches those that name the line where a block starts, however far down the fault lies.
	placedAtItsBlock = regexp.MustCompile(`^did not find expected ('-'|key)`)
	notStructure     = regexp.MustCompile(`"[^"]*"|'[^']*'|(^|\s)#.*`)
)

func splitYAMLMessage(detail string) (line int, text string) {
	parts := yamlLine.FindStringSubmatch(detail)
	line, _ = strconv.Atoi(parts[1])
	return line, parts[2]
}

// failYAML reports values that do not fit their types.
func (d *document) failYAML(err error) {
	if own, ok := errors.AsType[*Error](err); ok {
		d.addLine(own.At.Line, own.Cause)
		return
	}
	messages := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = several.Errors
	}
	for _, detail := range messages {
		line, text := splitYAMLMessage(detail)
		d.failLine(line, "yaml.invalid", "detail", text)
	}
}

// failSyntax names the slip behind a syntax error, if it finds one. The library may notice that a line late.
func (d *document) failSyntax(err error, text string) {
	line, detail := splitYAMLMessage(err.Error())
	lines := linesOf(text)
	if placedAtItsBlock.MatchString(detail) {
		line = min(len(lines), 1+sort.Search(len(lines), func(last int) bool {
			shorter := yaml.Unmarshal([]byte(strings.Join(lines[:last+1], "\n")), new(yaml.Node))
			return shorter != nil && strings.HasSuffix(shorter.Error(), detail)
		}))
	} else if countedFromZero.MatchString(detail) {
		line++
	}
	for number, seen := min(max(line, 1), len(lines)), 0; number > 0 && seen < 2 && !strings.Contains(detail, "UTF-8"); number-- {
		structure := notStructure.ReplaceAllString(lines[number-1], " ")
		if strings.Trim(structure, " \r") == "" {
			continue
		}
		if cause := slipIn(structure, lineSlips); cause != nil {
			d.failLine(number, "yaml.mistyped", "cause", cause, "detail", detail)
			return
		}
		seen++
	}
	for _, a := range advice {
		if strings.Contains(detail, a.words) {
			d.failLine(line, "yaml.syntax", "detail", detail, "advice", a.text)
			return
		}
	}
	d.failLine(line, "yaml.invalid", "detail", detail)
}

func linesOf(text string) []string { return strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") }

// refuseTags finds a value that starts with !. YAML would take that for a tag and drop it, which turns a condition round or empties it.
func (d *document) refuseTags(node *yaml.Node, lines []string) {
	if node.Kind == yaml.ScalarNode && node.Line > 0 && node.Line <= len(lines) && strings.Contains(lines[node.Line-1], "!") {
		line := []rune(lines[node.Line-1])
		if written := string(line[min(node.Column-1, len(line)):]); strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") {
			d.failLine(node.Line, "yaml.tag")
		}
	}
	for _, inner := range node.Content {
		d.refuseTags(inner, lines)
	}
}
