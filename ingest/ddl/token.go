package ddl

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/message"
)

type kind int

const (
	word kind = iota + 1
	// quoted is a name or a string: which of the two a quote makes differs between the dialects.
	quoted
	sign
)

type token struct {
	kind kind
	text string
	line int
	// remark is the comment that follows on the token's line.
	remark string
}

func (t token) is(text string) bool { return t.kind != quoted && strings.EqualFold(t.text, text) }

var (
	// mysqlOrHive finds the dialects in whose strings a backslash escapes.
	mysqlOrHive = regexp.MustCompile("(?i)`\\s*\\(|engine\\s*=|row\\s+format|\\bcomment\\s*=?\\s*'")
	// clientCommand is a line for SQL*Plus, whose text is no SQL.
	clientCommand = regexp.MustCompile(`^(?i:prompt|rem|remark)\s`)
	closers       = map[rune]rune{'\'': '\'', '"': '"', '`': '`', '[': ']', '‘': '’', '“': '”'}
	plainSigns    = strings.NewReplacer("，", ",", "（", "(", "）", ")", "；", ";")
)

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_$#", r)
}

// tokenize leaves out white space and comments.
func tokenize(text string) (all tokens, err error) {
	escapes, line, depth := mysqlOrHive.MatchString(text), 1, 0
	for text != "" {
		var last token
		if len(all) > 0 {
			last = all[len(all)-1]
		}
		first, size := utf8.DecodeRuneInString(text)
		next := token{line: line}
		switch {
		case unicode.IsSpace(first) || first == '\uFEFF':
		case strings.HasPrefix(text, "--") || first == '#' || depth == 0 && last.line < line && clientCommand.MatchString(text[:min(len(text), 8)]):
			comment, _, _ := strings.Cut(text, "\n")
			size, next.remark = len(comment), strings.TrimLeft(comment, "-#")
		case strings.HasPrefix(text, "/*"):
			comment, _, closed := strings.Cut(text[2:], "*/")
			if !closed {
				return nil, message.Error("ddl.comment_open", "line", line)
			}
			size, next.remark = len(comment)+4, comment
		case closers[first] != 0:
			// COMMENT ON … IS belongs to the other dialects.
			if next.text, size = unquote(text, first, escapes && first != '`' && !last.is("is")); size == 0 {
				return nil, message.Error("ddl.quote_open", "line", line)
			}
			next.kind = quoted
		case inWord(first):
			size = len(text) - len(strings.TrimLeftFunc(text, inWord))
			next.kind, next.text = word, text[:size]
		default:
			next.kind, next.text = sign, plainSigns.Replace(text[:size])
			depth = max(0, depth+next.nesting())
		}
		if next.kind != 0 {
			all = append(all, next)
		} else if next.remark != "" && last.line == line && !strings.HasPrefix(next.remark, "!") {
			all[len(all)-1].remark = strings.TrimSpace(next.remark)
		}
		line, text = line+strings.Count(text[:size], "\n"), text[size:]
	}
	return all, nil
}

func (t token) nesting() int {
	switch {
	case t.is("("):
		return 1
	case t.is(")"):
		return -1
	}
	return 0
}

// unquote reads the quoted text at the start of text. Its size is 0 if the quote is never closed.
func unquote(text string, opener rune, escapes bool) (value string, size int) {
	closer, rest := string(closers[opener]), text[utf8.RuneLen(opener):]
	var out strings.Builder
	for rest != "" {
		switch {
		case strings.HasPrefix(rest, closer+closer):
			out.WriteString(closer)
			rest = rest[2*len(closer):]
		case strings.HasPrefix(rest, closer):
			return out.String(), len(text) - len(rest) + len(closer)
		case escapes && rest[0] == '\\' && len(rest) > 1:
			if r, _, tail, err := strconv.UnquoteChar(rest, 0); err == nil {
				out.WriteRune(r)
				rest = tail
			} else {
				out.WriteByte(rest[1])
				rest = rest[2:]
			}
		default:
			out.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return "", 0
}
