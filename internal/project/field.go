package project

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Type is the type of a column.
type Type string

// The column types.
const (
	String   Type = "string"
	Int      Type = "int"
	Decimal  Type = "decimal"
	Float    Type = "float"
	Bool     Type = "bool"
	Date     Type = "date"
	DateTime Type = "datetime"
)

var columnTypes = []Type{String, Int, Decimal, Float, Bool, Date, DateTime}

// Exact tells whether values of the type are numbers that add up without error.
func (t Type) Exact() bool { return t == Int || t == Decimal }

// Numeric tells whether values of the type are numbers.
func (t Type) Numeric() bool { return t.Exact() || t == Float }

// Temporal tells whether values of the type are dates or times.
func (t Type) Temporal() bool { return t == Date || t == DateTime }

// defaultPrecision is how many digits a decimal has unless it says otherwise.
const defaultPrecision = 18

// Field is a column as DW stores it, whether it was read, looked up or derived.
type Field struct {
	Name      string `yaml:"name" json:"name"`
	Type      Type   `yaml:"type" json:"type"`
	Scale     int    `yaml:"scale" json:"scale,omitempty"`
	Precision int    `yaml:"precision" json:"precision,omitempty"`
	// Required is also set on key columns and on the time column.
	Required bool `yaml:"required" json:"required,omitempty"`
	Mask     Mask `yaml:"mask" json:"mask,omitzero"`
}

// TypeText spells the type for people.
func (f *Field) TypeText() string {
	if f.Type == Decimal {
		return fmt.Sprintf("decimal(%d, %d)", f.Precision, f.Scale)
	}
	return string(f.Type)
}

func (f *Field) check(d *document, path string) {
	d.checkName(path+".name", "column", f.Name)
	if f.Type == "" {
		d.fail(path, "column %q needs a type: string, int, decimal, float, bool, date or datetime", f.Name)
		return
	}
	oneOf(d, path+".type", "type", &f.Type, columnTypes...)
	if f.Type == Decimal && f.Precision == 0 {
		f.Precision = defaultPrecision
	}
	switch {
	case f.Type != Decimal && (f.Scale != 0 || f.Precision != 0):
		d.fail(path+".scale", "`scale` and `precision` are for decimals, and %q is a %s", f.Name, f.Type)
	case f.Precision < 0 || f.Precision > 38:
		d.fail(path+".precision", "`precision` must be from 1 to 38")
	case f.Scale < 0 || f.Scale > f.Precision:
		d.fail(path+".scale", "`scale` must be from 0 to the precision, %d", f.Precision)
	}
	if f.Masked() {
		oneOf(d, path+".mask", "mask", &f.Mask.Kind,
			MaskCard, MaskPhone, MaskNationalID, MaskName, MaskEmail, MaskRedact, MaskHash, MaskSQL)
		if f.Type != String {
			d.fail(path+".mask", "a masked column must have type string, and %q is a %s", f.Name, f.Type)
		}
		if f.Mask.Kind == MaskSQL {
			f.Mask.SQL.check(d, path+".mask")
		}
	}
}

// Masked tells whether the column's clear values must stay in ODS.
func (f *Field) Masked() bool { return f.Mask.Kind != "" }

// MaskKind names a way of masking.
type MaskKind string

// The masks.
const (
	MaskCard       MaskKind = "card"
	MaskPhone      MaskKind = "phone"
	MaskNationalID MaskKind = "national_id"
	MaskName       MaskKind = "name"
	MaskEmail      MaskKind = "email"
	MaskRedact     MaskKind = "redact"
	MaskHash       MaskKind = "hash"
	MaskSQL        MaskKind = "sql"
)

// Mask is written as a kind, or as {sql: EXPRESSION} over the column itself.
type Mask struct {
	Kind MaskKind   `json:"kind"`
	SQL  Expression `json:"sql,omitzero"`
}

// UnmarshalYAML reads either spelling.
func (m *Mask) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.ScalarNode:
		m.Kind = MaskKind(node.Value)
		return nil
	case node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Content[0].Value == "sql":
		m.Kind = MaskSQL
		return node.Content[1].Decode(&m.SQL)
	}
	return nodeError(node, "write a mask as a name, such as card, or as {sql: EXPRESSION}")
}
