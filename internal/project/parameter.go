package project

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project/usersql"
)

// ParameterType says what a parameter's value is, and so how it is checked and written into SQL.
type ParameterType string

// The types of parameter.
const (
	columnParameter    ParameterType = "column"
	columnsParameter   ParameterType = "columns"
	codesParameter     ParameterType = "codes"
	numberParameter    ParameterType = "number"
	textParameter      ParameterType = "text"
	conditionParameter ParameterType = "condition"
)

// Parameter is something in which the users of a component differ.
type Parameter struct {
	Type        ParameterType `yaml:"type"`
	Description string        `yaml:"description"`
	// Of lists the types that a KPI's column may have. The component's examples use the first.
	Of       []coltype.Type `yaml:"of"`
	Default  yaml.Node      `yaml:"default"`
	Optional bool           `yaml:"optional"`
}

// Required tells whether each use must give a value.
func (p *Parameter) Required() bool { return !p.Optional && p.Default.IsZero() }

// DefaultText spells the default for people. It is empty if there is none.
func (p *Parameter) DefaultText() string {
	if p.Default.Kind == yaml.SequenceNode {
		return "[" + strings.Join(scalars(&p.Default), ", ") + "]"
	}
	return p.Default.Value
}

var placeholder = regexp.MustCompile(`\$\{([\pL\pN_-]+)\}`)

func (p *Parameter) check(d *document, name string) {
	path := "parameters." + name
	d.checkName(path, "noun.parameter", name)
	oneOf(d, path+".type", "noun.type_of_parameter", &p.Type,
		columnParameter, columnsParameter, codesParameter, numberParameter, textParameter, conditionParameter)
	for i := range p.Of {
		oneOf(d, path+".of", "noun.type", &p.Of[i], coltype.All()...)
	}
	if !p.Default.IsZero() {
		p.Default = *p.accept(d, name, &p.Default)
	}
}

// accept checks a value, and makes a list of a single one where a list is wanted.
func (p *Parameter) accept(d *document, name string, value *yaml.Node) *yaml.Node {
	items := []*yaml.Node{new(*value)}
	if p.Type == columnsParameter || p.Type == codesParameter {
		if value.Kind != yaml.SequenceNode {
			value = &yaml.Node{Kind: yaml.SequenceNode, Line: value.Line, Content: items}
		}
		items = value.Content
	}
	for _, item := range items {
		switch {
		case item.Kind != yaml.ScalarNode || item.Value == "":
			d.failLine(item.Line, "component.value_invalid", "parameter", name, "type", p.Type)
		case p.Type == numberParameter && !plainNumber.MatchString(item.Value):
			d.failLine(item.Line, "component.value_not_number", "parameter", name, "value", item.Value)
		case p.Type == conditionParameter:
			(&Expression{Text: item.Value}).check(d, "with."+name)
		}
	}
	return value
}

func scalars(value *yaml.Node) []string {
	if value.Kind == yaml.ScalarNode {
		return []string{value.Value}
	}
	var texts []string
	for _, item := range value.Content {
		texts = append(texts, item.Value)
	}
	return texts
}

// sql writes a value so that it stays one operand, whatever it holds.
func (p *Parameter) sql(value *yaml.Node) string {
	texts := scalars(value)
	quoteAll := func(quote string) string {
		for i, text := range texts {
			texts[i] = quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote).Replace(text) + quote
		}
		return strings.Join(texts, ", ")
	}
	switch {
	case p.Type == columnParameter || p.Type == columnsParameter:
		return quoteAll("`")
	case len(texts) == 0:
		return "(NULL)"
	case p.Type == codesParameter:
		return "(" + quoteAll("'") + ")"
	case p.Type == textParameter:
		return quoteAll("'")
	case p.Type == conditionParameter:
		return "(" + usersql.QuoteNames(value.Value) + "\n)"
	}
	return "(" + value.Value + ")"
}

// fits checks the columns that a value names against a feed.
func (p *Parameter) fits(feed *Feed, value *yaml.Node) error {
	if p.Type != columnParameter && p.Type != columnsParameter {
		return nil
	}
	for _, name := range scalars(value) {
		field, err := feed.Field(name)
		if err != nil {
			return err
		}
		if len(p.Of) > 0 && !slices.Contains(p.Of, field.Type) {
			return message.Error("component.column_type_wrong", "column", name, "type", field.Type, "types", p.Of)
		}
	}
	return nil
}
