package project

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// maskNone is for a derived column alone, and leaves it in clear.
const maskNone MaskKind = "none"

var (
	// everyColumn finds the ways to read columns without naming them.
	everyColumn = regexp.MustCompile(`(?i)\bCOLUMNS\s*\(|[(,.]\s*\*\s*([),]|EXCEPT|APPLY|REPLACE)`)
	// onlyConverted finds an expression that does no more than give a column another type.
	onlyConverted = regexp.MustCompile(`(?i)^(\s*(to(U?Int|Decimal|Float)\w*|\w*cast\w*)?\s*\()*[^(=<>]*$`)
)

// checkDerivedMasks refuses what would take a masked column's clear value to DW: text that is made of it, also by way of
// other derived columns, the value as a number, and the key that a lookup has matched it with.
func (f *Feed) checkDerivedMasks() {
	// secretIn has, for each column that may hold some of one, the masked column.
	secretIn := map[string]string{}
	var masked []string
	for _, field := range f.Fields {
		if field.Masked() {
			secretIn[field.Name], masked = field.Name, append(masked, field.Name)
		}
	}
	for _, step := range f.Steps {
		derive, isDerive := step.(*Derive)
		if !isDerive || derive.harmless || derive.Masked() {
			continue
		}
		needs := derive.Needs()
		whole := derive.Type.Numeric() && onlyConverted.MatchString(derive.SQL.Text) && slices.ContainsFunc(needs, func(name string) bool { return secretIn[name] == name })
		if everyColumn.MatchString(derive.SQL.Text) {
			needs = masked
		}
		for _, name := range needs {
			secretIn[derive.Name] = cmp.Or(secretIn[derive.Name], secretIn[name])
		}
		reduced := derive.Type.Numeric() && !whole || derive.Type.Temporal() || derive.Type == coltype.Bool
		if secret := secretIn[derive.Name]; secret != "" && !reduced {
			f.document.fail(item("derive", slices.Index(f.Derive, derive)),
				"column.derived_from_masked", "column", derive.Name, "masked", secret)
		}
	}
	for i, lookup := range f.Lookups {
		for _, match := range lookup.Match {
			key, err := lookup.Dictionary.Field(match.Theirs)
			taken := slices.ContainsFunc(lookup.Take, func(take Pair) bool { return take.Theirs == match.Theirs })
			if err == nil && taken && !key.Masked() && slices.Contains(masked, match.Ours) {
				f.document.fail(item("lookups", i)+".take", "column.takes_masked", "column", match.Theirs, "masked", match.Ours)
			}
		}
	}
}
