package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A high-water mark is the highest value that a column of the key has ever had in DW. A key that passes one is new,
// so rising numbers and times need no search of history, however long that is.

// ranked lists the columns whose high-water marks are known. A masked key has none, since they would show its values.
func (j *Judge) ranked() []string {
	return slices.DeleteFunc(slices.Clone(j.tx.Feed.Key), func(name string) bool {
		_, known := j.tx.Before.HighWater[name]
		return j.tx.Feed.Dictionary || feedtable.KeyIsMasked(j.tx.Feed) || j.hasStored() && !known
	})
}

// underHighWater is SQL that tells whether DW may have a row's key.
func (j *Judge) underHighWater() string {
	if !j.hasHistory() {
		return "0"
	}
	conditions := []string{"1"}
	for _, name := range j.ranked() {
		conditions = append(conditions, fmt.Sprintf("%s <= unhex(%s)", j.sql.Plan.Rank(name), warehouse.Text(j.tx.Before.HighWater[name])))
	}
	return strings.Join(conditions, " AND ")
}

// raiseHighWater raises the high-water marks above some rows. It counts those that lay under the old ones, and tells whether the reader suspects a repeat.
func (j *Judge) raiseHighWater(ctx context.Context, rows string) (low uint64, suspects bool, err error) {
	names := j.ranked()
	var highest []string
	err = j.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT countIf(%s), toBool(max(_suspect)), CAST([%s] AS Array(String)) FROM %s", j.underHighWater(),
		warehouse.List(names, func(name string) string { return fmt.Sprintf("hex(max(%s))", j.sql.Plan.Rank(name)) }), rows), &low, &suspects, &highest)
	j.tx.After.HighWater = map[string]string{}
	for i, value := range highest {
		j.tx.After.HighWater[names[i]] = max(value, j.tx.Before.HighWater[names[i]])
	}
	return low, suspects, err
}
