package transform

import (
	"fmt"
	"math"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// OfCaptures is SQL that tells whether the file at a place has captures that are wanted.
func OfCaptures(deliveries *dated.Deliveries, attempt, file string, wanted func(project.Captures) bool) string {
	places, all := deliveries.Places(wanted)
	if all {
		return "1"
	}
	return feedtable.Among(attempt, file, places)
}

// IsCounterpart is SQL that tells whether a live entry of the key table is one that a snapshot is compared with. All are, unless the feed has deliveries.
// Then they are those of its captures, and in a history the versions of its day.
func IsCounterpart(feed *project.Feed, deliveries *dated.Deliveries, of project.PathValues) string {
	if deliveries == nil {
		return "1"
	}
	condition := OfCaptures(deliveries, feedtable.OriginAttempt, feedtable.OriginFile, func(c project.Captures) bool { return c == of.Captures })
	if feed.Load == project.SCD2 {
		condition += fmt.Sprintf(" AND %s BETWEEN _from AND _to", Date(dated.DayOf(of.Date)))
	}
	return condition
}

// Date is SQL for a day.
func Date(day dated.Day) string { return dateOf(fmt.Sprint(day)) }

// dateOf is SQL for the date of a count of days. toDate32 would take a high one for seconds.
func dateOf(days string) string {
	return fmt.Sprintf("addDays(toDate32('1970-01-01'), toInt32(%s))", days)
}

// rowsInBucket is how many keys of a snapshot share a sum in the first pass of its comparison. With 1% of them changed, that clears nine in ten.
// The sums lie in an array, and ClickHouse allows that only so many.
const rowsInBucket, mostBuckets = 10, 1 << 20

// FindTouched makes a table of the keys in which the batch and some entries of the key table may differ, each as half of its hash.
// It adds up the hashes of the rows on one side and takes off those on the other, so only equal pairs come to nothing: first by buckets, whose sums
// fit the processor's cache, and then by keys in the buckets that differ. Those go to disk where memory ends. The keys of rows that meet a condition are listed in any case.
func (b *Batch) FindTouched(touched warehouse.Table, stored, always string) string {
	sides := fmt.Sprintf(`(SELECT toUInt64(_key) AS _half, intHash64(bitXor(_half, %s)) + toUInt64(%s) AS _sum FROM %s
		UNION ALL SELECT toUInt64(_key), toUInt64(-intHash64(bitXor(toUInt64(_key), _hash))) FROM (%s))`, b.Plan.RowHash(), always, b.Plan.Keyed(b.ODS, "1"), stored)
	// A bucket is a range, since the key table is sorted by the half.
	buckets := min(2+b.RowsRead()/rowsInBucket, mostBuckets)
	bucket := fmt.Sprintf("toUInt32(intDiv(_half, %d))", math.MaxUint64/uint64(buckets)+1)
	differing := fmt.Sprintf("SELECT toUInt32(_at - 1) FROM (SELECT sumResample(0, %d, 1)(_sum, %s) AS _sums FROM %s) ARRAY JOIN _sums AS _total, arrayEnumerate(_sums) AS _at WHERE _total != 0",
		buckets, bucket, sides)
	return fmt.Sprintf(`CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS SELECT _half FROM %s
		WHERE %s IN (%s) GROUP BY _half HAVING sum(_sum) != 0`, touched, feedtable.Unmerged, sides, bucket, differing)
}

// Narrow copies the rows of the touched keys into a table of ODS_TMP's layout.
func (b *Batch) Narrow(into, touched warehouse.Table) string {
	wanted := "toUInt64(_key) IN " + touched.String()
	if !b.Plan.KeyIsDeclared() {
		wanted = fmt.Sprintf("_row IN (SELECT _row FROM %s WHERE %s)", b.Rows("1"), wanted)
	}
	return fmt.Sprintf("INSERT INTO %s SELECT * FROM %s WHERE %s", into, b.ODS, wanted)
}
