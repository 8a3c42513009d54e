package project

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pathPattern is an entry of `files`, in which placeholders may stand beside the wildcards.
type pathPattern []string

var (
	patternToken = regexp.MustCompile(`(?s)` + pathPlaceholder.String() + `|\\.|\*\*/|\*\*|\[[^\]]+\]|.`)
	notPlain     = regexp.MustCompile(`[*?\[{]`)
)

// revisionWord may stand before a revision's number. Any other, such as "part", might have one file withdraw its sibling.
const revisionWord = `(?:(?i:r|rev|revision|v|ver|version|fix|resend|补|补发|重发|修正|更正)[._-]?)`

func parsePattern(text string) pathPattern {
	return patternToken.FindAllString(path.Clean(filepath.ToSlash(text)), -1)
}

// glob has a wildcard for each placeholder.
func (p pathPattern) glob() string {
	var glob string
	for _, token := range p {
		if spelling, isDate := dateSpellings[token]; isDate {
			glob += regexp.MustCompile(`\d`).ReplaceAllString(spelling, "[0-9]")
		} else if !isPlaceholder(token) {
			glob += token
		} else {
			glob += "\x00"
		}
	}
	// Two stars would reach into other folders.
	return regexp.MustCompile(`[*\x00]*\x00[*\x00]*`).ReplaceAllString(glob, "*")
}

// names lists the placeholders in their order.
func (p pathPattern) names() []string {
	return slices.DeleteFunc(slices.Clone(p), func(token string) bool { return !isPlaceholder(token) })
}

// expression has a group for each placeholder.
func (p pathPattern) expression() string {
	var text strings.Builder
	depth, afterAnyText := 0, false
	for i, token := range p {
		part, isWild := map[string]string{"**/": `(?:[^/]+/)*`, "**": `.*`, "*": `[^/]*?`, "?": `[^/]`}[token]
		switch spelling, isDate := dateSpellings[token]; {
		case isWild:
		case isDate:
			part = "(" + regexp.MustCompile(`\d`).ReplaceAllString(spelling, `\d`) + ")"
		case token == RevisionName && afterAnyText: // only a separator and a word tell it from the text before it
			part = `((?:[._-]` + revisionWord + `\d+)?)`
		case token == RevisionName && i > 0 && dateSpellings[p[i-1]] != "": // a digit more is no revision of the date
			part = `((?:(?:[._-]|[._-]?` + revisionWord + `)\d+)?)`
		case token == RevisionName:
			part = `((?:[._-]?` + revisionWord + `?\d+)?)`
		case isPlaceholder(token):
			part, isWild = `([^/]+?)`, true
		case token == "{":
			part, depth = "(?:", depth+1
		case token == "," && depth > 0:
			part = "|"
		case token == "}" && depth > 0:
			part, depth = ")", depth-1
		case len(token) > 2 && token[0] == '[':
			part = strings.Replace(token, "[!", "[^", 1)
		default:
			part = regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
		}
		text.WriteString(part)
		afterAnyText = isWild
	}
	return text.String()
}

// pathMatcher reads the placeholders of a whole pattern, or of its last segments.
type pathMatcher struct {
	expression *regexp.Regexp
	names      []string
}

// matchers gives the one for the whole pattern, which is found in a folder, and then those for ever fewer of its segments.
func (p pathPattern) matchers(folder string) (all []pathMatcher, err error) {
	add := func(start string, rest pathPattern) {
		expression, fault := regexp.Compile(start + rest.expression() + "$")
		all, err = append(all, pathMatcher{expression, rest.names()}), cmp.Or(err, fault)
	}
	for len(p) > 3 && strings.Join(p[:3], "") == "../" {
		folder, p = path.Dir(folder), p[3:]
	}
	if p[0] == "/" {
		folder, p = "/", p[1:]
	}
	add("^"+regexp.QuoteMeta(strings.TrimSuffix(folder, "/")+"/"), p)
	depth := 0
	for i, token := range p {
		if depth == 0 && (i == 0 || strings.HasSuffix(p[i-1], "/")) {
			add("/", p[i:])
		}
		depth += map[string]int{"{": 1, "}": -1}[token]
	}
	return all, err
}

// Globs are the patterns of `files` with wildcards alone.
func (s *Source) Globs() []string {
	globs := make([]string, len(s.Files))
	for i, text := range s.Files {
		globs[i] = Glob(text)
	}
	return globs
}

// Glob puts wildcards in the place of a pattern's placeholders.
func Glob(pattern string) string { return parsePattern(pattern).glob() }

func (s *Source) checkPatterns(d *document) {
	for i, text := range s.Files {
		if text == "" || !doublestar.ValidatePattern(parsePattern(text).glob()) {
			d.fail(item("source.files", i), "source.pattern_invalid", "pattern", text)
		}
	}
}

// NamesOneFile tells whether a delivery, or an undated source, can have only one file.
func (s *Source) NamesOneFile() bool {
	return len(s.Files) == 1 && !notPlain.MatchString(pathPlaceholder.ReplaceAllString(s.Files[0], ""))
}

// aloneInFolder tells whether no folder can hold two of the source's files.
func (s *Source) aloneInFolder() bool {
	return len(s.Files) == 1 && !notPlain.MatchString(path.Base(s.Files[0]))
}
