package message

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
)

//go:embed catalogue
var files embed.FS

var embedded = openCatalogue(files)

// catalogue has a bundle for each area. It is read at its first use, so a command pays only for what it says.
type catalogue map[string]func() *i18n.Bundle

func openCatalogue(files fs.FS) catalogue {
	c := catalogue{}
	for _, english := range must(fs.Glob(files, "catalogue/en/*.yaml")) {
		name := path.Base(english)
		c[strings.TrimSuffix(name, ".yaml")] = sync.OnceValue(func() *i18n.Bundle {
			bundle := i18n.NewBundle(language.English)
			for _, file := range must(fs.Glob(files, "catalogue/*/"+name)) {
				bundle.MustParseMessageBytes(language.MustParse(path.Base(path.Dir(file))), must(fs.ReadFile(files, file)), yaml.Unmarshal)
			}
			return bundle
		})
	}
	return c
}

// must is for the files in the binary, which the tests have read.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// render gives nothing for a code that the catalogue lacks.
func (c catalogue) render(lang language.Tag, code Code, values map[string]any) string {
	if code == Unknown {
		return fmt.Sprint(values["text"])
	}
	area, _, _ := strings.Cut(string(code), ".")
	if c[area] == nil {
		return ""
	}
	config := &i18n.LocalizeConfig{MessageID: string(code), TemplateData: values, TemplateParser: parser}
	if count, err := strconv.Atoi(fmt.Sprint(values["count"])); err == nil {
		config.PluralCount = count
	}
	// An error beside a text only says that English, or the form other, stood in.
	text, _ := i18n.NewLocalizer(c[area](), lang.String()).Localize(config)
	return text
}

// cachingParser has each template parsed once, which go-i18n does not do by itself where there are functions.
type cachingParser struct{ *template.TextParser }

func (cachingParser) Cacheable() bool { return true }

var parser = cachingParser{&template.TextParser{Funcs: map[string]any{"quote": strconv.Quote, "term": chineseTerm}}}

// chineseTerm is for an argument that is a state or a class, which English shows as the code spells it.
func chineseTerm(name string) string { return Term(name, language.Chinese) }
