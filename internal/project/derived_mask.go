package project

import (
	"cmp"
	"slices"
)

// maskNone is for a derived column alone, and leaves it in clear.
const maskNone MaskKind = "none"

// checkDerivedMasks refuses text that would take a masked column's clear value to DW, also by way of other derived columns.
func (f *Feed) checkDerivedMasks() {
	// secretIn has, for each column that may hold some of one, the masked column.
	secretIn := map[string]string{}
	for _, field := range f.Fields {
		if field.Masked() {
			secretIn[field.Name] = field.Name
		}
	}
	for _, step := range f.Steps {
		derive, isDerive := step.(*Derive)
		if !isDerive || derive.harmless || derive.Masked() {
			continue
		}
		for _, name := range derive.Needs() {
			secretIn[derive.Name] = cmp.Or(secretIn[derive.Name], secretIn[name])
		}
		if secret := secretIn[derive.Name]; secret != "" && derive.Type == String {
			f.document.fail(item("derive", slices.Index(f.Derive, derive)),
				"%q is made from the clear value of %q, which is masked; give it a `mask`, or `mask: none` if it gives nothing away", derive.Name, secret)
		}
	}
}
