package transform

import (
	"fmt"
	"math"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// addLookup joins a query for the rows of a dictionary or a master feed. Neither ANY nor ASOF can multiply rows.
func (p *Plan) addLookup(lookup *project.Lookup, entries string) {
	entry := []string{"1 AS _entry"}
	var ours, theirs, on, nulls, taken []string
	for i, pair := range lookup.Match {
		value := warehouse.Name(pair.Ours)
		nulls = append(nulls, fmt.Sprintf("isNull(%s)", value))
		if field, _ := lookup.Dictionary.Field(pair.Theirs); field.Masked() {
			value = p.inputs.Secrets.Mask(field.Mask, value)
		}
		ours, theirs = append(ours, value), append(theirs, warehouse.Name(pair.Theirs))
		entry, on = append(entry, fmt.Sprintf("%s AS _match%d", theirs[i], i)), append(on, fmt.Sprintf("%s = _match%d", value, i))
	}
	kind, found := "LEFT ANY", "isNotNull(_entry)"
	noun, columns := lookup.Noun(), strings.Join(lookup.Match.Ours(), " and ")
	missing := message.New("row.no_entry", "kind", message.New(noun), "name", lookup.Name, "columns", columns)
	if lookup.At != "" {
		// A row whose time cannot be read is still placed, by the entry that holds now.
		moment := fmt.Sprintf("ifNull(%s, toUnixTimestamp64Micro(now64(6)))", Microseconds(lookup.At, p.Feed))
		nearest := moment + " >= _start"
		if lookup.Dictionary.ValidFrom == "" {
			nearest = moment + " <= _end"
		}
		kind, entry, on = "ASOF LEFT", append(entry, SpanOf(lookup.Dictionary)), append(on, nearest)
		nulls = append(nulls, fmt.Sprintf("isNull(%s)", warehouse.Name(lookup.At)))
		found = fmt.Sprintf("ifNull(%s BETWEEN _start AND _end, 0)", moment)
		if field, _ := p.Feed.Field(lookup.At); !field.Required {
			found += fmt.Sprintf(" AND isNotNull(%s)", warehouse.Name(lookup.At))
		}
		missing = message.New("row.no_entry_at", "kind", message.New(noun), "name", lookup.Name, "columns", columns, "time", lookup.At)
	}
	for i, pair := range lookup.Take {
		entry = append(entry, fmt.Sprintf("%s AS _take%d", warehouse.Name(pair.Theirs), i))
		value := fmt.Sprint("_take", i)
		if lookup.At != "" {
			value = fmt.Sprintf("if(%s, %s, NULL)", found, value)
		}
		taken = append(taken, value+" AS "+warehouse.Name(pair.Ours))
	}
	p.levels = append(p.levels, level{columns: taken, join: func(below string) string {
		entries := entries
		if lookup.Master != "" {
			// A master's history is far larger than the batch, so only the rows that are asked for are held in memory.
			entries += fmt.Sprintf(" WHERE (%s) IN (SELECT %s FROM %s)", strings.Join(theirs, ", "), strings.Join(ours, ", "), below)
		}
		return fmt.Sprintf("%s JOIN (SELECT %s FROM %s) AS _dictionary ON %s", kind, strings.Join(entry, ", "), entries, strings.Join(on, " AND "))
	}})
	if lookup.Missing != project.MissingKeep {
		// A value that is null because of another problem is not a second problem.
		explained := fmt.Sprintf("_fault = %d OR %s OR (%s) AND (%s)",
			Malformed, p.AnyFlag(Filtered, Filtered), strings.Join(nulls, " OR "), p.AnyFlag(1, Duplicate))
		p.addCheck(fmt.Sprintf("NOT (%s) AND NOT (%s)", found, explained), Check{
			Verdict: Unmatched, Column: lookup.Match[0].Ours, Rule: feedtable.LookupRule(lookup),
			Message: missing,
		})
	}
	p.levels = append(p.levels, level{})
}

func (p *Plan) addSurrogate() {
	p.levels = append(p.levels, level{
		columns: []string{"_number AS " + warehouse.Name(p.Feed.Surrogate)},
		join: func(below string) string {
			return fmt.Sprintf(`LEFT ANY JOIN (SELECT _key AS _numbered, _number FROM %s WHERE toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s)) AS _surrogates
				ON _key = _numbered`, p.inputs.Surrogates, below)
		},
	}, level{})
}

// Microseconds is SQL for the instant of a datetime column, or for the midnight that starts a date.
func Microseconds(column string, feed *project.Feed) string {
	return instantOf(warehouse.Name(column), feed)
}

func instantOf(value string, feed *project.Feed) string {
	return fmt.Sprintf("toUnixTimestamp64Micro(toDateTime64(%s, 6, %s))", value, warehouse.Text(feed.Zone.String()))
}

// SpanOf is SQL for _start and _end, the first and the last microsecond in which an entry holds.
func SpanOf(dictionary *project.Feed) string {
	start, end := "NULL", "NULL"
	if dictionary.ValidFrom != "" {
		start = Microseconds(dictionary.ValidFrom, dictionary)
	}
	if field, err := dictionary.Field(dictionary.ValidTo); err == nil && !field.Type.HasClock() {
		// No day follows the last that ClickHouse has.
		end = instantOf(fmt.Sprintf("addDays(nullIf(%s, toDate32('%s')), 1)", warehouse.Name(field.Name), coltype.NoEnd), dictionary) + " - 1"
	} else if err == nil {
		end = Microseconds(field.Name, dictionary)
	}
	return fmt.Sprintf("toInt64(ifNull(%s, %d)) AS _start, toInt64(ifNull(%s, %d)) AS _end", start, int64(math.MinInt64), end, int64(math.MaxInt64))
}
