package project

import (
	"errors"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// slip is a way in which people mistype YAML. It is looked for only where the file is at fault already.
type slip struct {
	pattern *regexp.Regexp
	cause   string
}

const keyStart = `(^[\s-]*|[{,]\s*)`

var keySlips = []slip{
	{regexp.MustCompile(`^ *[\x{3000}\x{a0}]`), "it is indented with full-width or no-break spaces; use plain ones"},
	{regexp.MustCompile(`，\s*[a-z_]+[:：]`), "a full-width comma (，) parts nothing; type a plain one"},
	{regexp.MustCompile(keyStart + `[a-z_]+：`), "the key ends in a full-width colon (：); type a plain one, and a space"},
	{regexp.MustCompile(keyStart + `[a-z_]+:[^\s/]`), "a space must follow the key's colon"},
	{regexp.MustCompile(`^\s*-[{\pL]`), "a space must follow the dash"},
}

var lineSlips = slices.Concat([]slip{{regexp.MustCompile(`^ *\t`), "it is indented with a tab; use spaces"}}, keySlips, []slip{
	{regexp.MustCompile(`(: |[\[,]|^\s*- )\s*[*%@!` + "`]"), "put a value that starts with *, %, @, ! or ` in quotes"},
	{regexp.MustCompile(`^[\s-]*[a-z_]+: [^{\[]*:(\s|$)`), "put a value that holds a colon in quotes"},
})

func slipIn(text string, slips []slip) string {
	if at := slices.IndexFunc(slips, func(s slip) bool { return s.pattern.MatchString(text) }); at >= 0 {
		return slips[at].cause
	}
	return ""
}

// advice is added to the library's messages that have these words.
var advice = [][2]string{
	{"UTF-8", "save project files as UTF-8"},
	{"escape", "put text with backslashes in single quotes"},
	{"hexdecimal", "put text with backslashes in single quotes"},
	{"expected ','", "close the bracket that opens here, and put a value with brackets or a colon in quotes"},
	{"expected key", "check its indentation, and put a value that starts with a bracket or a quote in quotes as a whole"},
	{"expected '-'", "check its indentation"},
	{"mapping values", "check its indentation"},
	{"end of stream", "close the quotes"},
}

var (
	yamlLine = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?((?s).*)$`)
	// countedFromZero matches the messages of the library's parser. Its scanner counts lines from 1.
	countedFromZero = regexp.MustCompile(`^did not find expected (','|<|node)`)
	// placedAtItsBlock matches those that name the line where a block starts, however far down the fault lies.
	placedAtItsBlock = regexp.MustCompile(`^did not find expected ('-'|key)`)
	notStructure     = regexp.MustCompile(`"[^"]*"|'[^']*'|(^|\s)#.*`)
)

func splitYAMLMessage(message string) (line int, text string) {
	parts := yamlLine.FindStringSubmatch(message)
	line, _ = strconv.Atoi(parts[1])
	return line, parts[2]
}

// failYAML reports values that do not fit their types.
func (d *document) failYAML(err error) {
	messages := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = several.Errors
	}
	for _, message := range messages {
		line, text := splitYAMLMessage(message)
		d.failLine(line, "%s", text)
	}
}

// failSyntax names the slip behind a syntax error, if it finds one. The library may notice that a line late.
func (d *document) failSyntax(err error, text string) {
	line, message := splitYAMLMessage(err.Error())
	lines := linesOf(text)
	if placedAtItsBlock.MatchString(message) {
		line = min(len(lines), 1+sort.Search(len(lines), func(last int) bool {
			shorter := yaml.Unmarshal([]byte(strings.Join(lines[:last+1], "\n")), new(yaml.Node))
			return shorter != nil && strings.HasSuffix(shorter.Error(), message)
		}))
	} else if countedFromZero.MatchString(message) {
		line++
	}
	for number, seen := min(max(line, 1), len(lines)), 0; number > 0 && seen < 2 && !strings.Contains(message, "UTF-8"); number-- {
		structure := notStructure.ReplaceAllString(lines[number-1], " ")
		if strings.Trim(structure, " \r") == "" {
			continue
		}
		if cause := slipIn(structure, lineSlips); cause != "" {
			d.failLine(number, "%s (%s)", cause, message)
			return
		}
		seen++
	}
	if at := slices.IndexFunc(advice, func(a [2]string) bool { return strings.Contains(message, a[0]) }); at >= 0 {
		message += "; " + advice[at][1]
	}
	d.failLine(line, "%s", message)
}

func linesOf(text string) []string { return strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") }

// refuseTags finds a value that starts with !. YAML would take that for a tag and drop it, which turns a condition round or empties it.
func (d *document) refuseTags(node *yaml.Node, lines []string) {
	if node.Kind == yaml.ScalarNode && node.Line > 0 && node.Line <= len(lines) && strings.Contains(lines[node.Line-1], "!") {
		line := []rune(lines[node.Line-1])
		if written := string(line[min(node.Column-1, len(line)):]); strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") {
			d.failLine(node.Line, "put a value that starts with ! in quotes; in SQL, write NOT")
		}
	}
	for _, inner := range node.Content {
		d.refuseTags(inner, lines)
	}
}
