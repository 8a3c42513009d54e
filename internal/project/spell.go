package project

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
)

var plainWord = regexp.MustCompile(`^[\pL/][\pL\pN_./-]*$`)

// Scalar writes text so that a project file gives it back. Go's escapes are a subset of YAML's.
func Scalar(text string) string {
	if plainWord.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// Sequence writes texts as a list on one line.
func Sequence(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = Scalar(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Declaration writes a drafted column as an item of `columns`.
func (c *Column) Declaration() string {
	keys := []string{"name: " + Scalar(c.Name)}
	add := func(holds bool, key string) {
		if holds {
			keys = append(keys, key)
		}
	}
	add(c.From[0] != c.Name, "from: "+Scalar(c.From[0]))
	add(true, "type: "+string(c.Type))
	add(c.Type.Sized(), fmt.Sprint("scale: ", c.Scale))
	add(c.Precision != 0 && c.Precision != coltype.NarrowPrecision, fmt.Sprint("precision: ", c.Precision))
	add(c.Trim != nil && !*c.Trim, "trim: false")
	add(c.Round, "round: true")
	add(c.Format != "", "format: "+Scalar(c.Format))
	add(c.Strip != nil, "strip: "+Sequence(c.Strip))
	add(c.Nulls != nil, "nulls: "+Sequence(c.Nulls))
	add(c.Required, "required: true")
	add(c.Optional, "optional: true")
	add(c.Masked(), "mask: "+string(c.Mask.Kind))
	add(c.Description != "", "description: "+Scalar(c.Description))
	return "{" + strings.Join(keys, ", ") + "}"
}
