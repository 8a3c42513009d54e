package values

import (
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

var (
	// severalItems matches a list that YAML has read as one text: by its signs, or as codes with spaces between them.
	severalItems = regexp.MustCompile(`[,;，、；\n]|^[\[【［]|^[(（].*[)）]$|^-?[A-Za-z]*\d+([\s\pZ/|]+-?[A-Za-z]*\d+)+$`)
	curlyQuoted  = regexp.MustCompile(`^[“”‘’＂＇]`)
	wideCode     = regexp.MustCompile(`^\pZ|\pZ$|^[\w０-９Ａ-Ｚ．－.-]*[０-９][\w０-９Ａ-Ｚ．－.-]*$`)
)

// FindSlips tells of the texts in a value that are sound YAML, but hardly what was meant. Plain quotes say that one is meant.
func FindSlips(value *yaml.Node, fail func(line int, err error)) {
	if text := value.Value; value.Kind == yaml.ScalarNode && value.Style == 0 {
		if curlyQuoted.MatchString(text) {
			fail(value.Line, message.Error("values.curly_quotes", "value", text))
		} else if wideCode.MatchString(text) {
			fail(value.Line, message.Error("values.full_width", "value", text))
		}
	}
	for _, inner := range value.Content {
		if value.Kind == yaml.SequenceNode && inner.Style == 0 && severalItems.MatchString(inner.Value) {
			fail(inner.Line, message.Error("values.items_joined", "value", inner.Value))
		} else {
			FindSlips(inner, fail)
		}
	}
}
