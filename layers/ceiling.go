package layers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A ceiling is the highest value that a column of the key has ever had in DW. A key that passes one is new,
// so rising numbers and times need no search of history, however long that is.

// rank is SQL for a text that orders the values of a key's column: longer ones last, and so numbers by size.
// It is made of what is hashed, so equal keys rank alike whatever their types have become.
func (p *plan) rank(name string) string {
	return fmt.Sprintf("concat(char(least(length(%[1]s), 255)), left(%[1]s, 64))", fmt.Sprintf("assumeNotNull(toString(%s))", p.keyPart(name)))
}

// ranked lists the columns whose ceilings are known. A masked key has none, since they would show its values.
func (a *attempt) ranked() []string {
	return slices.DeleteFunc(slices.Clone(a.feed.Key), func(name string) bool {
		_, known := a.before.Ceilings[name]
		return a.feed.Dictionary || keyIsMasked(a.feed) || a.hasStored() && !known
	})
}

// underCeilings is SQL that tells whether DW may have a row's key.
func (a *attempt) underCeilings() string {
	if !a.hasHistory() {
		return "0"
	}
	conditions := []string{"1"}
	for _, name := range a.ranked() {
		conditions = append(conditions, fmt.Sprintf("%s <= unhex(%s)", a.plan.rank(name), warehouse.Text(a.before.Ceilings[name])))
	}
	return strings.Join(conditions, " AND ")
}

// surveyKeys raises the ceilings above some rows. It counts those that lay under the old ones, and tells whether the reader suspects a repeat.
func (a *attempt) surveyKeys(ctx context.Context, rows string) (low uint64, suspects bool, err error) {
	names := a.ranked()
	var highest []string
	err = a.warehouse.One(ctx, fmt.Sprintf("SELECT countIf(%s), ifNull((SELECT toBool(max(_suspect)) FROM %s), false), CAST([%s] AS Array(String)) FROM %s", a.underCeilings(),
		a.ods, joinEach(names, func(name string) string { return fmt.Sprintf("hex(max(%s))", a.plan.rank(name)) }), rows), &low, &suspects, &highest)
	a.after.Ceilings = map[string]string{}
	for i, value := range highest {
		a.after.Ceilings[names[i]] = max(value, a.before.Ceilings[names[i]])
	}
	return low, suspects, err
}
