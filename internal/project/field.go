package project

import (
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// Field is a column as DW stores it, whether it was read, looked up or derived.
type Field struct {
	Name      string       `yaml:"name" json:"name"`
	Type      coltype.Type `yaml:"type" json:"type"`
	Scale     int          `yaml:"scale" json:"scale,omitempty"`
	Precision int          `yaml:"precision" json:"precision,omitempty"`
	// Required is also set on key columns and on the time column.
	Required bool `yaml:"required" json:"required,omitempty"`
	Mask     Mask `yaml:"mask" json:"mask,omitzero"`
}

// Size is the field's precision and scale.
func (f *Field) Size() coltype.Size { return coltype.Size{Precision: f.Precision, Scale: f.Scale} }

// Definition is the field's type at its size. It is made anew, so keep it out of loops over rows.
func (f *Field) Definition() coltype.Definition { return f.Type.Define(f.Size()) }

// TypeText spells the type for people.
func (f *Field) TypeText() string { return f.Definition().Title }

func (f *Field) check(d *document, path string) {
	d.checkName(path+".name", "noun.column", f.Name)
	if f.Type == "" {
		d.fail(path, "column.type_missing", "column", f.Name, "types", coltype.All())
		return
	}
	oneOf(d, path+".type", "noun.type", &f.Type, coltype.All()...)
	if f.Type.Sized() && f.Precision == 0 {
		f.Precision = coltype.NarrowPrecision
	}
	switch {
	case !f.Type.Sized() && (f.Scale != 0 || f.Precision != 0):
		d.fail(path+".scale", "column.scale_misplaced", "column", f.Name, "type", f.Type)
	case f.Precision < 0 || f.Precision > coltype.WidePrecision:
		d.fail(path+".precision", "column.precision_out_of_range")
	case f.Scale < 0 || f.Scale > f.Precision:
		d.fail(path+".scale", "column.scale_out_of_range", "precision", f.Precision)
	}
	if f.Masked() {
		oneOf(d, path+".mask", "noun.mask", &f.Mask.Kind,
			MaskCard, MaskPhone, MaskNationalID, MaskName, MaskEmail, MaskRedact, MaskHash, MaskSQL)
		if !f.Type.Textual() {
			d.fail(path+".mask", "column.mask_needs_string", "column", f.Name, "type", f.Type)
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
	return nodeError(node, message.Error("column.mask_invalid"))
}
