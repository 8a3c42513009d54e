package schemas

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
)

type schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Others is false, or the schema of a map's values.
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// builder follows the types as the project's reader does: any scalar is text, one value stands for a list of one, and a key may be left empty.
type builder struct {
	lang        language.Tag
	definitions map[string]*schema
}

// ownValue is a ${NAME}, which may stand for a value of any type.
const ownValue = `^\$\{.+\}$`

func typed(name string) *schema {
	return &schema{Type: slices.Compact([]string{"null", name, "string"}), Pattern: ownValue}
}

// of describes a type. Its text must be one of the choices, if there are any.
func (b builder) of(t reflect.Type, choices []string) *schema {
	if others, found := spellings[t]; found {
		s := &schema{}
		for _, other := range others {
			s.AnyOf = append(s.AnyOf, b.of(other, choices))
		}
		return s
	}
	kind := t.Kind()
	if reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()) {
		kind = reflect.String
	}
	switch {
	case t == reflect.TypeFor[yaml.Node]():
		return &schema{}
	case kind == reflect.Pointer:
		return b.of(t.Elem(), choices)
	case kind == reflect.Slice:
		item := b.of(t.Elem(), choices)
		return &schema{AnyOf: []*schema{{Type: []string{"array"}, Items: item}, item}}
	case kind == reflect.Map:
		s := typed("object")
		s.Others, _ = json.Marshal(b.of(t.Elem(), choices)) // it is plain data
		return s
	case kind == reflect.Struct:
		b.definitions[t.Name()] = b.mapping(t)
		return &schema{Ref: "#/definitions/" + t.Name()}
	case kind == reflect.Bool:
		return typed("boolean")
	case kind != reflect.String:
		return typed("integer")
	case choices != nil:
		return &schema{AnyOf: []*schema{{Enum: choices}, typed("string")}}
	}
	return &schema{Type: []string{"string", "number", "boolean", "null"}}
}

func (b builder) mapping(t reflect.Type) *schema {
	s := typed("object")
	s.Properties, s.Others = map[string]*schema{}, json.RawMessage("false")
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			maps.Copy(s.Properties, b.mapping(field.Type).Properties)
		} else if name != "" && name != "-" {
			key := keyOf(t, name)
			property := b.of(field.Type, key.choices)
			// Draft 7 ignores all that stands beside a reference.
			if property.Ref != "" {
				property = &schema{AnyOf: []*schema{property}}
			}
			property.Description, s.Properties[name] = key.description(b.lang), property
		}
	}
	return s
}
