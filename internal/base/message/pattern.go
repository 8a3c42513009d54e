package message

import (
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3"
)

// pattern is one English form of a message: some fixed texts, with an argument between each two.
type pattern struct {
	code  Code
	fixed []string
	slots []slot
	// weight is the length of the fixed texts.
	weight int
}

type slot struct {
	name   string
	quoted bool
}

var (
	argumentName = regexp.MustCompile(`[{ (]\.(\w+)`)
	placeholder  = regexp.MustCompile(`"⟦(\w+)⟧"|⟦(\w+)⟧`)
)

// patterns are made only once a text is wanted in another language.
var patterns = sync.OnceValue(func() (all []*pattern) {
	for _, file := range must(fs.Glob(files, "catalogue/en/*.yaml")) {
		for _, m := range must(i18n.ParseMessageBytes(must(files.ReadFile(file)), yaml.Unmarshal)) {
			all = append(append(all, patternsOf(Code(m.ID), m.Other)...), patternsOf(Code(m.ID), m.One)...)
		}
	}
	return all
})

// patternsOf has one with all arguments and, if the template has a choice, one without each.
func patternsOf(code Code, template string) (found []*pattern) {
	values, omitted := map[string]string{}, []string{""}
	for _, name := range argumentName.FindAllStringSubmatch(template, -1) {
		if values[name[1]] = "⟦" + name[1] + "⟧"; strings.Contains(template, "{{if ."+name[1]) || strings.Contains(template, "{{with ."+name[1]) {
			omitted = append(omitted, name[1])
		}
	}
	for _, name := range omitted {
		value := values[name]
		values[name] = ""
		text := must(must(parser.Parse(template, "", "")).Execute(values))
		values[name] = value
		p := &pattern{code: code, fixed: placeholder.Split(text, -1)}
		for _, place := range placeholder.FindAllStringSubmatch(text, -1) {
			p.slots = append(p.slots, slot{place[1] + place[2], place[1] != ""})
		}
		if all := strings.Join(p.fixed, ""); strings.ContainsFunc(all, unicode.IsLetter) {
			p.weight, found = len(all), append(found, p)
		}
	}
	return found
}

// match gives the text of each slot.
func (p *pattern) match(text string) (values []string, ok bool) {
	rest, ok := strings.CutPrefix(text, p.fixed[0])
	if !ok || !strings.HasSuffix(text, p.fixed[len(p.fixed)-1]) {
		return nil, false
	}
	for i, s := range p.slots {
		next, end := p.fixed[i+1], 0
		switch {
		case s.quoted:
			quoted, _ := strconv.QuotedPrefix(rest)
			end = len(quoted)
		case i == len(p.slots)-1:
			end = len(rest) - len(next)
		case p.slots[i+1].quoted:
			end = strings.Index(rest, next+`"`)
		default:
			end = strings.Index(rest, next)
		}
		if end < 0 || !strings.HasPrefix(rest[end:], next) {
			return nil, false
		}
		value := rest[:end]
		if rest = rest[end+len(next):]; s.quoted {
			var err error
			if value, err = strconv.Unquote(value); err != nil {
				return nil, false
			}
		}
		values = append(values, value)
	}
	return values, rest == ""
}

// OfArea tells whether an English text is a message whose code starts with this area.
func OfArea(text, area string) bool {
	return slices.ContainsFunc(patterns(), func(p *pattern) bool {
		_, matches := p.match(text)
		return matches && strings.HasPrefix(string(p.code), area+".")
	})
}
