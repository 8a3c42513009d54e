package project

import (
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
)

// Language is that of what a project sends to people.
func (p *Project) Language() language.Tag {
	if p.LanguageName == "zh" {
		return language.Chinese
	}
	return language.English
}

// Localise words a message in the project's language.
func (p *Project) Localise(code message.Code, args ...any) string {
	return message.New(code, args...).In(p.Language())
}
