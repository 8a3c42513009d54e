package message

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
)

//go:embed terms.yaml
var termsFile []byte

var terms = sync.OnceValue(func() map[string][2]string {
	all := map[string][2]string{}
	return must(all, yaml.Unmarshal(termsFile, all))
})

// Term spells a state, a class, a heading or the like for people. One that is not listed stays as it is.
func Term(name string, lang language.Tag) string {
	spellings := terms()[name]
	if lang == language.English {
		return cmp.Or(spellings[0], name)
	}
	return cmp.Or(spellings[1], name)
}

//go:embed headings.yaml
var headingsFile []byte

var headings = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	return must(all, yaml.Unmarshal(headingsFile, all))
})

// Heading spells the name of a column of Decant's own. In English that is the name itself, which the manual and JSON have too.
func Heading(name string, lang language.Tag) string {
	if lang == language.English {
		return name
	}
	return cmp.Or(headings()[name], Term(name, lang))
}

var spoken = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese})

// Spoken picks English or Chinese by the first wish that names either: a tag, an Accept-Language header, or a locale such as zh_CN.UTF-8.
func Spoken(wishes ...string) language.Tag {
	for i, wish := range wishes {
		if strings.Contains(wish, "_") {
			wishes[i], _, _ = strings.Cut(wish, "_")
		}
	}
	if _, at := language.MatchStrings(spoken, wishes...); at == 1 {
		return language.Chinese
	}
	return language.English
}
