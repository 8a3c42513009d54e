package console

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/decant-etl/decant/internal/operate/access"
)

// reference is the OpenAPI document as its page has it.
type reference struct {
	Prefix  string
	Topics  []*topic
	Schemas []schema
}

type topic struct {
	Name       string
	Operations []operation
	// least is the place among the roles of the least that any of its operations needs.
	least int
}

type operation struct {
	*huma.Operation
	Role           string
	Inputs         []property
	Sent, Answered []typeName
}

type schema struct {
	Name       string
	Properties []property
}

// property is a parameter, or a field of an object.
type property struct {
	Name, Description string
	Required          bool
	Type              typeName
}

// typeName is a type for people to read. Schema names the one that it refers to, if any.
type typeName struct{ Text, Schema string }

func typeOf(s *huma.Schema) typeName {
	switch {
	case s == nil:
		return typeName{}
	case s.Ref != "":
		return typeName{path.Base(s.Ref), path.Base(s.Ref)}
	case s.Items != nil:
		item := typeOf(s.Items)
		return typeName{item.Text + "[]", item.Schema}
	case len(s.Enum) > 0:
		return typeName{Text: strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Enum), "[]"), " ", " | ")}
	}
	return typeName{Text: cmp.Or(s.Format, s.Type, "JSON")}
}

func typesOf(content map[string]*huma.MediaType) (types []typeName) {
	for _, media := range slices.Sorted(maps.Keys(content)) {
		if s := content[media].Schema; s != nil && media == "application/json" {
			types = append(types, typeOf(s))
		} else if strings.Contains(media, "spreadsheet") {
			types = append(types, typeName{Text: "XLSX"})
		} else {
			types = append(types, typeName{Text: media})
		}
	}
	return types
}

func operationOf(o *huma.Operation) operation {
	described := operation{Operation: o}
	described.Role, _ = o.Extensions["x-role"].(string)
	for _, p := range o.Parameters {
		described.Inputs = append(described.Inputs, property{p.Name, p.Description, p.Required, typeOf(p.Schema)})
	}
	if o.RequestBody != nil {
		described.Sent = typesOf(o.RequestBody.Content)
	}
	for _, status := range slices.Sorted(maps.Keys(o.Responses)) {
		if strings.HasPrefix(status, "2") {
			described.Answered = append(described.Answered, typesOf(o.Responses[status].Content)...)
		}
	}
	return described
}

func referenceOf(api *huma.OpenAPI) (ref reference) {
	ref.Prefix = api.Servers[0].URL
	topics := map[string]*topic{}
	for _, at := range slices.Sorted(maps.Keys(api.Paths)) {
		item := api.Paths[at]
		for _, o := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if o == nil {
				continue
			}
			name := cmp.Or(o.Tags...)
			t, described := cmp.Or(topics[name], &topic{Name: name, least: len(access.Roles)}), operationOf(o)
			topics[name], t.Operations, t.least = t, append(t.Operations, described), min(t.least, slices.Index(access.Roles, described.Role))
		}
	}
	// The topics that need the least role come first.
	ref.Topics = slices.SortedFunc(maps.Values(topics), func(a, b *topic) int {
		return cmp.Or(a.least-b.least, strings.Compare(a.Name, b.Name))
	})
	schemas := api.Components.Schemas.Map()
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		described, s := schema{Name: name}, schemas[name]
		for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
			p := s.Properties[field]
			described.Properties = append(described.Properties, property{field, p.Description, slices.Contains(s.Required, field), typeOf(p)})
		}
		ref.Schemas = append(ref.Schemas, described)
	}
	return ref
}

func showReference(api *huma.OpenAPI) handler {
	return func(r *request) error {
		if r.query.Has("format") {
			return sendJSON(r, "openapi", api)
		}
		return r.show("reference", referenceOf(api))
	}
}
