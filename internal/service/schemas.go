package service

import (
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/schemas"
)

// Schema is the JSON Schema of a kind of project file.
func (a Files) Schema(name string, lang language.Tag) ([]byte, error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	kind, err := schemas.Named(name)
	if err != nil {
		return nil, AsNotFound(err)
	}
	return kind.JSON(lang), nil
}
