package usersql

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// mostRewritten bounds the bytes of all rewritten conversions. Each repeats its value, so nesting multiplies them.
const mostRewritten = 8 << 20

// Runnable is a user's SQL as ClickHouse gets it: with its names quoted, and with no conversion that silently gives another day.
// SQL with too many conversions becomes a query that fails, and says so.
func Runnable(sql string) string {
	if all, ok := parse(sql); ok && !inDoubt(sql) {
		room := mostRewritten
		if sql = all.withExactDays(false, &room).spaced(); room < 0 {
			return "SELECT throwIf(true, '" + message.Text("sql.too_many_conversions") + "')"
		}
	}
	return QuoteNames(sql)
}

// withExactDays rewrites the conversions from the innermost outwards. It is told whether a day that they give must have the narrow type.
func (all terms) withExactDays(narrow bool, room *int) (done terms) {
	for at, t := range all {
		narrow := narrow || all.needsNarrow(at)
		t.inner = t.inner.withExactDays(narrow && all.passesDay(at), room)
		if all.comparesNoDay(at) {
			t.token = "materialize(" + t.token + ")" // only a constant is read as a day, so this compares with text alone
		} else if text, ok := all.listsNoDay(at); ok {
			t.inner = append(t.inner, term{token: ", '" + impossible + text + "'"}) // a list of days cannot hold this, and in one of texts it matches nothing
		}
		done = append(done, t)
		if *room < 0 {
			continue
		}
		*room -= done.checkComparedNumber(all.token(at + 1))
		if c, ok := conversionAt(done, all.token(at+1)); ok {
			if exact := c.exact(narrow); exact != "" {
				*room -= len(exact)
				done = done.replaced(len(done)-len(c.whole), term{token: exact, isDay: true})
			}
		}
	}
	return done
}

// exact is empty for a call or a cast that needs no change.
func (c conversion) exact(narrow bool) (sql string) {
	if wide := wideDays[c.function]; wide != "" {
		c.whole[0].token, sql = wide, wide+c.whole[1:].spaced()
	}
	if c.readsText() {
		sql = c.readingRealDays()
	} else if check, _ := c.rangeCheck(); check != "" {
		sql = c.withRangeCheck()
	}
	if condition := c.namesADay(); condition != "" {
		sql = NoSuchDay.checking(cmp.Or(sql, c.whole.String()), condition)
	}
	if narrow && givesWideDay.MatchString(c.function) {
		sql = fmt.Sprintf(narrowed, cmp.Or(sql, c.whole.String()))
	}
	return sql
}

// AsWritten gives back the name that a column without an alias would have had, were its query not made Runnable.
func AsWritten(sql, column string) string {
	if all, ok := parse(column); ok {
		column = all.withoutChecks().spaced()
	}
	column = addedToList.ReplaceAllString(strings.ReplaceAll(column, "('"+impossible, "('"), "$1")
	for narrowedInName.MatchString(column) {
		column = narrowedInName.ReplaceAllString(column, "$1")
	}
	for narrow, wide := range wideDays {
		if !strings.Contains(sql, wide) {
			column = strings.ReplaceAll(column, wide+"(", narrow+"(")
		}
	}
	return column
}

// withoutChecks relies on each check being an `if` whose second argument is what the user wrote.
func (all terms) withoutChecks() (done terms) {
	for at, t := range all {
		t.inner = t.inner.withoutChecks()
		done = append(done, t)
		if arguments := t.inner.arguments(); all.token(at-1) == "if" && len(arguments) == 3 {
			if condition := arguments[0].String(); rangeCheckInName.MatchString(condition) || strings.HasPrefix(condition, startOfDemand) || unlessTextInName.MatchString(condition) {
				done = done.replaced(len(done)-2, term{token: arguments[1].String()})
			}
		}
	}
	return done
}
