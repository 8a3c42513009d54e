package ingest

import (
	"bytes"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

// cleanup is a change of a cell's text that its column asks for.
type cleanup struct {
	repair coltype.Repair
	apply  func(text []byte) []byte
}

// normalizers has each way to unify a text, by the name that a column gives it.
var normalizers = map[string]func([]byte) []byte{
	"width":   width.Fold.Bytes,
	"accents": norm.NFC.Bytes,
	"upper":   bytes.ToUpper,
	"lower":   bytes.ToLower,
	"spaces":  func(text []byte) []byte { return bytes.Join(bytes.Fields(text), []byte(" ")) },
	"no_spaces": func(text []byte) []byte {
		return bytes.Join(bytes.FieldsFunc(text, coltype.Invisible), nil)
	},
}

func (c *column) compileCleanups() error {
	for _, name := range c.Normalize {
		if normalizers[name] == nil {
			return project.UnknownName("noun.value_of_normalize", name, slices.Sorted(maps.Keys(normalizers)))
		}
		c.cleanups = append(c.cleanups, cleanup{coltype.RepairNormalize, normalizers[name]})
	}
	if c.Strip != nil {
		c.cleanups = append(c.cleanups, cleanup{coltype.RepairStrip, c.strip})
	}
	if c.Replace != nil {
		c.cleanups = append(c.cleanups, cleanup{coltype.RepairReplace, func(text []byte) []byte {
			if replacement, ok := c.Replace[string(text)]; ok {
				return []byte(replacement)
			}
			return text
		}})
	}
	return nil
}

func (c *column) strip(text []byte) []byte {
	for length := -1; length != len(text); {
		length = len(text)
		for _, affix := range c.Strip {
			if rest := bytes.TrimSuffix(bytes.TrimPrefix(text, []byte(affix)), []byte(affix)); len(rest) < len(text) {
				text = trim(rest)
			}
		}
	}
	return text
}

// clean leaves a spelling of null as it is.
func (c *column) clean(text []byte) []byte {
	for _, m := range c.cleanups {
		if slices.Contains(c.Nulls, string(text)) {
			break
		}
		if repaired := m.apply(text); !bytes.Equal(repaired, text) {
			text, c.parser.Value.Repairs = repaired, c.parser.Value.Repairs|m.repair
		}
	}
	return text
}
