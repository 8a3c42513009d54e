package feedtable

import (
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Redacted stands for a value of which nothing may show.
const Redacted = "***"

// Masked is SQL for a column's value as it may leave ODS. Null stays null.
func (k Secrets) Masked(field *project.Field) string {
	value := warehouse.Name(field.Name)
	if !field.Masked() {
		return value
	}
	return k.Mask(field.Mask, value)
}

// Mask is SQL for a value under a mask.
func (k Secrets) Mask(mask project.Mask, value string) string {
	digits := fmt.Sprintf("replaceAll(replaceAll(%s, ' ', ''), '-', '')", value)
	switch mask.Kind {
	case project.MaskCard, project.MaskNationalID:
		return keepEnds(digits, 6, 4)
	case project.MaskPhone:
		return keepEnds(fmt.Sprintf("replaceRegexpAll(%s, '[- ()（）]', '')", value), 3, 4)
	case project.MaskName:
		return keepEnds(value, 1, 0)
	case project.MaskEmail:
		return fmt.Sprintf(`if(match(%[1]s, '^[^@]{2,}@[^@]+$'), replaceRegexpOne(%[1]s, '^(.)[^@]*', '\\1***'), if(isNull(%[1]s), NULL, '***'))`, value)
	case project.MaskHash:
		return fmt.Sprintf("lower(hex(sipHash128ReferenceKeyed(%s, %s)))", sipKey(k.MaskKey), value)
	case project.MaskSQL:
		return fmt.Sprintf("if(isNull(%s), NULL, ifNull(toString(%s), ''))", value, mask.SQL.SQL())
	default:
		return fmt.Sprintf("if(isNull(%s), NULL, %s)", value, warehouse.Text(Redacted))
	}
}

// keepEnds stars all but the ends. A value too short to have a middle is starred whole.
func keepEnds(value string, first, last int) string {
	length := fmt.Sprintf("toInt64(lengthUTF8(%s))", value)
	hasMiddle := fmt.Sprintf("(%s > %d)", length, first+last)
	return fmt.Sprintf("overlayUTF8(%[1]s, repeat('*', %[2]s - %[3]s * %[5]d), 1 + %[3]s * %[4]d)", value, length, hasMiddle, first, first+last)
}
