package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
)

// openAPI has the parts of the document that a client depends on.
type openAPI struct {
	Servers    []struct{ URL string }
	Paths      map[string]map[string]openAPIOperation
	Components struct {
		Schemas         map[string]*openAPISchema
		SecuritySchemes map[string]struct{ Scheme string }
	}
}

type openAPIOperation struct {
	OperationID string
	Role        string `json:"x-role"`
	Parameters  []struct {
		In, Name string
		Required bool
		Schema   *openAPISchema
	}
	RequestBody openAPIBody
	Responses   map[string]openAPIBody
}

type openAPIBody struct {
	Required bool
	Content  map[string]struct{ Schema *openAPISchema }
}

type openAPISchema struct {
	Ref                                                        string `json:"$ref"`
	Type, Default, AdditionalProperties                        json.RawMessage
	Format, Pattern                                            string
	Enum                                                       []json.RawMessage
	Items                                                      *openAPISchema
	Properties                                                 map[string]*openAPISchema
	Required                                                   []string
	Minimum, Maximum, MinLength, MaxLength, MinItems, MaxItems *float64
}

// direction tells who writes a value. What binds the server in an answer binds the client in a request.
type direction string

const (
	requested direction = "request"
	answered  direction = "answer"
)

// httpDescription gathers the surface of a document.
type httpDescription struct {
	surface
	openAPI
	seen map[string]bool
}

// httpSurface is that of the OpenAPI document, as it is served.
func httpSurface(t *testing.T) surface {
	u, d := newOperator(t, nil), httpDescription{seen: map[string]bool{}}
	document := u.clientOf(u.servesWhenReady(), "--role sender").gets("/openapi.json").is(http.StatusOK)
	must(t, json.Unmarshal([]byte(document.stdout), &d.openAPI))
	for _, server := range d.Servers {
		d.promise("server", server.URL)
	}
	for _, security := range d.Components.SecuritySchemes {
		d.promise("authorization", security.Scheme)
	}
	for route, operations := range d.Paths {
		for method, operation := range operations {
			d.addOperation(strings.ToUpper(method)+" "+route, operation)
		}
	}
	return d.surface
}

func (d *httpDescription) addOperation(route string, operation openAPIOperation) {
	d.promise(route, operation.OperationID, "for", operation.Role)
	for _, parameter := range operation.Parameters {
		name := parameter.In + " " + parameter.Name
		d.addSchema(route+" "+name, parameter.Schema, requested)
		if parameter.Required {
			d.demand(route, name)
		}
	}
	if operation.RequestBody.Required {
		d.demand(route, "a body")
	}
	for format, content := range operation.RequestBody.Content {
		d.addSchema(route+" body "+format, content.Schema, requested)
	}
	for status, response := range operation.Responses {
		d.promise(route, "answers", status)
		for format, content := range response.Content {
			d.addSchema(route+" "+status+" "+format, content.Schema, answered)
		}
	}
}

func (d *httpDescription) addSchema(subject string, schema *openAPISchema, way direction) {
	if schema == nil || schema.Ref == "" && schema.Type == nil {
		d.promise(subject, "untyped")
		return
	} else if schema.Ref != "" {
		name := path.Base(schema.Ref)
		d.promise(subject, name)
		if named := string(way) + " " + name; !d.seen[named] {
			d.seen[named] = true
			d.addSchema(named, d.Components.Schemas[name], way)
		}
		return
	}
	d.promise(subject, strings.TrimSpace(strings.ReplaceAll(string(schema.Type), `"`, "")+" "+schema.Format))
	for _, value := range schema.Enum {
		d.promise(subject, "may be", string(value))
	}
	if schema.Default != nil {
		d.promise(subject, "by default", string(schema.Default))
	}
	if schema.Items != nil {
		d.addSchema(subject+"[]", schema.Items, way)
	}
	if values := new(openAPISchema); json.Unmarshal(schema.AdditionalProperties, values) == nil {
		d.addSchema(subject+".*", values, way)
	}
	for name, property := range schema.Properties {
		d.addSchema(subject+"."+name, property, way)
	}
	if way == requested {
		d.addDemands(subject, schema)
		return
	}
	for _, name := range schema.Required {
		d.promise(subject, "always has", name)
	}
}

func (d *httpDescription) addDemands(subject string, schema *openAPISchema) {
	for _, name := range schema.Required {
		d.demand(subject, name)
	}
	if schema.Enum != nil {
		d.demand(subject, "a listed value")
	}
	if schema.Pattern != "" {
		d.demand(subject, "the pattern", schema.Pattern)
	}
	for words, limit := range map[string]*float64{
		"a value at least": schema.Minimum, "a length at least": schema.MinLength, "items at least": schema.MinItems,
		"a value at most": schema.Maximum, "a length at most": schema.MaxLength, "items at most": schema.MaxItems,
	} {
		if limit != nil {
			d.demand(subject, words, fmt.Sprint(*limit))
		}
	}
}
