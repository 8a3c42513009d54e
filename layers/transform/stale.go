package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Comparable tells whether DW's rows still have what a lookup matches by. Of the masks, only a hash tells all values apart.
func Comparable(feed *project.Feed, lookup *project.Lookup) bool {
	return !slices.ContainsFunc(lookup.Match, func(pair project.Pair) bool {
		ours, _ := feed.Field(pair.Ours)
		return ours.Masked() && ours.Mask.Kind != project.MaskHash
	})
}

// Compared is a parenthesised query for some of DW's rows with three more columns. _unmatched tells whether a lookup would reject a row.
// _stale lists the dictionaries that give a row something else than it took. _doubtful lists those that cannot be compared,
// for a row no later than the attempt that outdated has for them.
func Compared(feed *project.Feed, inputs Inputs, rows string, outdated map[string]uint32) string {
	p := &Plan{Feed: feed, inputs: inputs}
	var stale, doubtful []string
	unmatched := "0"
	for i, lookup := range feed.TrackedLookups() {
		named := func(condition string) string {
			return fmt.Sprintf("if(%s, %s, '')", condition, warehouse.Text(lookup.Name))
		}
		if Comparable(feed, lookup) {
			lost, differs := p.addComparison(lookup, fmt.Sprint("_now", i))
			stale, unmatched = append(stale, named(lost+" OR "+differs)), unmatched+" OR "+lost
		} else {
			doubtful = append(doubtful, named(fmt.Sprint("_attempt <= ", outdated[lookup.Name])))
		}
	}
	names := func(each []string) string {
		return fmt.Sprintf("arrayFilter(notEmpty, [%s])", strings.Join(append(each, "''"), ", "))
	}
	p.levels = append(p.levels, level{columns: []string{names(stale) + " AS _stale", names(doubtful) + " AS _doubtful", unmatched + " AS _unmatched"}})
	return p.wrap(rows)
}

// addComparison looks a stored row up once more, into columns with a prefix, and gives SQL for whether it would be rejected, and for whether it would take other values.
func (p *Plan) addComparison(lookup *project.Lookup, prefix string) (lost, differs string) {
	again, entries := p.againstStored(lookup)
	again.Missing, again.Take = project.MissingKeep, project.Pairs{{Ours: prefix, Theirs: lookup.Match[0].Theirs}}
	lost, differs = "0", "0"
	if lookup.Missing != project.MissingKeep {
		lost = fmt.Sprintf("isNull(%s)", prefix)
	}
	for i, pair := range lookup.Take {
		now := fmt.Sprint(prefix, "_", i)
		again.Take = append(again.Take, project.Pair{Ours: now, Theirs: pair.Theirs})
		differs += fmt.Sprintf(" OR ifNull(%[1]s != %[2]s, isNull(%[1]s) != isNull(%[2]s))", warehouse.Name(pair.Ours), now)
	}
	p.addLookup(&again, entries)
	return lost, differs
}

// againstStored gives a lookup and its entries as they meet DW's rows, in which a hashed column is hashed already.
func (p *Plan) againstStored(lookup *project.Lookup) (again project.Lookup, entries string) {
	again, dictionary := *lookup, *lookup.Dictionary
	again.Dictionary, dictionary.Fields, entries = &dictionary, slices.Clone(dictionary.Fields), p.inputs.Entries[lookup.Name]
	for _, pair := range lookup.Match {
		ours, _ := p.Feed.Field(pair.Ours)
		theirs, _ := dictionary.Field(pair.Theirs)
		if name := warehouse.Name(theirs.Name); ours.Masked() && theirs.Masked() {
			asItIs := *theirs
			asItIs.Mask = project.Mask{}
			dictionary.Fields[slices.Index(dictionary.Fields, theirs)] = &asItIs
		} else if ours.Masked() {
			entries = fmt.Sprintf("(SELECT * REPLACE (%s AS %s) FROM %s)", p.inputs.Secrets.Mask(ours.Mask, name), name, entries)
		}
	}
	return again, entries
}

// EntryChanges is a query for how the entries that a dictionary has lost and gained matter to a lookup. It counts the changes to what
// the lookup gives, and those of them that touch an old entry, and has the first microsecond from which any of them tells.
func EntryChanges(lookup *project.Lookup, lost, gained string) string {
	dictionary := lookup.Dictionary
	names := slices.Clone(dictionary.Key)
	for _, pair := range lookup.Take {
		names = append(names, pair.Theirs)
	}
	columns := warehouse.Names(slices.Compact(slices.Sorted(slices.Values(names)))...)
	side := func(entries string, isOld int) string {
		return fmt.Sprintf("SELECT %s, %s, %d AS _is_old FROM %s", columns, SpanOf(dictionary), isOld, entries)
	}
	// An entry that only ends at another time gives the same until the earlier of its ends.
	from := "if(_old = _new, min(_end) + 1, _start)"
	if dictionary.ValidFrom == "" {
		from = "_start"
	}
	return fmt.Sprintf(`SELECT toInt64(count()), toInt64(countIf(_old > 0)), toInt64(min(_from)) FROM (
		SELECT countIf(_is_old = 1) AS _old, countIf(_is_old = 0) AS _new, %s AS _from FROM (%s UNION ALL %s)
		GROUP BY %s, _start HAVING _old != _new OR min(_end) != max(_end))`, from, side(lost, 1), side(gained, 0), columns)
}

// StaleDays is a query for each day with stale or doubtful rows among the compared ones: the day, both counts, and the dictionaries.
func StaleDays(tables feedtable.Tables, compared string) string {
	return fmt.Sprintf(`SELECT toString(toDate32(%s)) AS _day, toInt64(countIf(notEmpty(_stale))), toInt64(countIf(empty(_stale))),
		arraySort(groupUniqArrayArray(arrayConcat(_stale, _doubtful))) FROM %s WHERE notEmpty(_stale) OR notEmpty(_doubtful) GROUP BY _day`, tables.Time(), compared)
}
