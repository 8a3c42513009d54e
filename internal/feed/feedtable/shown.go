package feedtable

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// gap may stand between two digits of a number.
const gap = `[\p{Pd}\p{Pc}\p{Zs}\p{Cf}\t/·．()（）]{0,3}`

// patterns has a pattern for the values of each mask that is meant for one kind of value.
var patterns = map[project.MaskKind]string{
	project.MaskCard:       `\p{Nd}(,?` + gap + `\p{Nd}){15,18}|[3３](,?` + gap + `\p{Nd}){13,14}`,
	project.MaskNationalID: `\p{Nd}(` + gap + `\p{Nd}){14}((` + gap + `\p{Nd}){2}` + gap + `[\p{Nd}XxＸｘ])?`,
	project.MaskPhone:      `(00)?\p{Nd}(` + gap + `\p{Nd}){9,12}`,
	project.MaskEmail:      `\S[@＠]\S+`,
}

// hasPattern is SQL that tells whether a text holds a value of a mask's kind. Any other mask may be for any of them.
// One point is a decimal mark, and several are gaps.
func hasPattern(text string, kind project.MaskKind) string {
	all := strings.Join([]string{patterns[project.MaskCard], patterns[project.MaskNationalID], patterns[project.MaskPhone], patterns[project.MaskEmail]}, "|")
	return fmt.Sprintf("match(if(countSubstrings(%[1]s, '.') > 1, replaceAll(%[1]s, '.', '-'), %[1]s), %s)", text, warehouse.Text(`(^|\P{Nd})(`+cmp.Or(patterns[kind], all)+`)($|\P{Nd})`))
}

var notLetterOrDigit = regexp.MustCompile(`[^\pL\pN]`)

// LettersAndDigits is what stays of a value however it is typed, and lettersAndDigitsOf is SQL for it.
func LettersAndDigits(text string) string {
	return strings.ToLower(notLetterOrDigit.ReplaceAllString(norm.NFKC.String(text), ""))
}

func lettersAndDigitsOf(text string) string {
	return fmt.Sprintf("lower(replaceRegexpAll(normalizeUTF8NFKC(toValidUTF8(%s)), %s, ''))", text, warehouse.Text(notLetterOrDigit.String()))
}

// repeatsMasked is SQL that tells whether a reject's cell holds one of the row's own masked values, or the end of one, such as a
// phone number without its country. A short value counts only as the whole cell, and a short number not at all: it repeats by chance.
func (t Tables) repeatsMasked(cell string) string {
	own := warehouse.List(MaskedColumns(t.Feed), func(c *project.Column) string { return fmt.Sprintf("received[%s]", warehouse.Text(c.Name)) })
	return fmt.Sprintf(`arrayExists(_own -> if(length(_own) < 6, _own = %[1]s AND match(_own, '[a-z]{2}'), position(%[1]s, _own) > 0 OR length(%[1]s) >= 10 AND endsWith(_own, %[1]s)),
		arrayMap(_value -> %s, [%s]))`, lettersAndDigitsOf(cell), lettersAndDigitsOf("_value"), own)
}

// MaskedColumns lists the declared ones that have a mask.
func MaskedColumns(feed *project.Feed) []*project.Column {
	return slices.DeleteFunc(slices.Clone(feed.Columns), func(c *project.Column) bool { return !c.Masked() })
}

// maskable is a pattern for the texts of unknown meaning that may hold a masked column's value.
// A name or the like can be any text, and a number has at least six digits.
func maskable(feed *project.Feed) string {
	if slices.ContainsFunc(MaskedColumns(feed), func(c *project.Column) bool { return patterns[c.Mask.Kind] == "" }) {
		return `(?s).`
	}
	return `(\p{Nd}\P{Nd}*){6}|[@＠]`
}

// MayBeMasked tells whether a text of unknown meaning, such as one that is searched for, may hold a masked value of a feed.
func MayBeMasked(feed *project.Feed, text string) bool {
	return feed.Masked() && regexp.MustCompile(maskable(feed)).MatchString(text)
}

// MayBeMasked is MayBeMasked as SQL, for a feed with masked columns.
func (t Tables) MayBeMasked(text string) string {
	return fmt.Sprintf("match(%s, %s)", text, warehouse.Text(maskable(t.Feed)))
}

// cell is one of a reject's, as SQL: its column's name, its text, the array of stepsOn it, whether the filter reads its column, and whether that is a date or a time.
type cell struct{ name, text, steps, inFilter, temporal string }

func (t Tables) cellOf(name string) cell {
	column := Declared(t.Feed, name)
	return cell{warehouse.Text(name), fmt.Sprintf("received[%s]", warehouse.Text(name)), t.stepsOn(name), fmt.Sprint(slices.Contains(t.filterSources(), name)), fmt.Sprint(column != nil && column.Type.Temporal())}
}

// anyCell stands for each cell in turn, in a lambda of _name and _text.
func (t Tables) anyCell() cell {
	steps := []string{"'', CAST([] AS Array(String))"}
	var temporal []string
	for _, column := range t.Feed.Columns {
		if on := t.stepsOn(column.Name); on != "[]" {
			steps = append(steps, warehouse.Text(column.Name), on)
		}
		if column.Type.Temporal() {
			temporal = append(temporal, column.Name)
		}
	}
	return cell{"_name", "_text", fmt.Sprintf("map(%s)[_name]", strings.Join(steps, ", ")), isNamed(t.filterSources()), isNamed(temporal)}
}

func isNamed(names []string) string {
	return fmt.Sprintf("has([%s], _name)", warehouse.List(names, warehouse.Text))
}

// stepsOn is an array, as SQL, of the rules of the problems that the feed's own rules and lookups find in a column.
func (t Tables) stepsOn(name string) string {
	var steps []string
	for _, rule := range t.Feed.Rules {
		if slices.Contains(t.Feed.SourcesOf(rule.Needs()), name) {
			steps = append(steps, rule.Name)
		}
	}
	for _, lookup := range t.Feed.Lookups {
		if slices.Contains(t.Feed.SourcesOf(lookup.Match.Ours()), name) {
			steps = append(steps, LookupRule(lookup))
		}
	}
	return "[" + warehouse.List(steps, warehouse.Text) + "]"
}

func (t Tables) filterSources() []string { return t.Feed.SourcesOf(t.Feed.Filter.Names()) }

// unproved is SQL that tells whether a cell may have failed unseen: its row was set aside, and so met no rule and no lookup.
func (c cell) unproved() string {
	return fmt.Sprintf("(%s OR notEmpty(%s)) AND arrayExists(_p -> _p.2 IN ('%s', '%s'), problems)", c.inFilter, c.steps, RuleFilter, RuleDeleted)
}

// AtFault is SQL that tells whether a reject has a problem in a column, or in a step that reads it.
func (t Tables) AtFault(name string) string { return t.cellOf(name).atFault() }

func (c cell) atFault() string {
	return fmt.Sprintf("arrayExists(_p -> _p.1 = %s AND _p.2 != 'key' OR has(%s, _p.2), problems)", c.name, c.steps)
}

// slipped is SQL that tells whether a reject's cell, of a column without a mask, may hold a masked column's value.
// The reader refused it, or it repeats that value, or it has that value's pattern while one of the two cells is amiss.
func (t Tables) slipped(c cell) string {
	signs := []string{t.repeatsMasked(c.text)}
	for _, masked := range MaskedColumns(t.Feed) {
		own := t.cellOf(masked.Name)
		amiss := fmt.Sprintf("%s OR %s OR %s OR %s = ''", c.atFault(), c.unproved(), own.atFault(), own.text)
		if patterns[masked.Mask.Kind] != "" {
			amiss += fmt.Sprintf(" OR NOT %s AND position(%s, '*') = 0", hasPattern(own.text, masked.Mask.Kind), own.text) // stars come from DW or a branch
		}
		signs = append(signs, fmt.Sprintf("%s AND (%s)", hasPattern(c.text, masked.Mask.Kind), amiss))
	}
	return fmt.Sprintf("arrayExists(_p -> _p.1 = %s AND _p.2 != 'key' AND NOT has(%s, _p.2), problems) AND %s OR NOT %s AND (%s)",
		c.name, c.steps, t.MayBeMasked(c.text), c.temporal, strings.Join(signs, " OR "))
}

// shown is the cell less what was masked when the row was read, and what is hidden now.
func (c cell) shown(hidden string) string {
	return fmt.Sprintf("multiIf(mapContains(masks, %[1]s), masks[%[1]s], %[2]s != '' AND (%[3]s), '%[4]s', %[2]s)", c.name, c.text, hidden, Redacted)
}

// ShownCell is SQL for a reject's cell as it may leave ODS.
func (t Tables) ShownCell(name string) string {
	c, hidden := t.cellOf(name), "0"
	if Declared(t.Feed, name).Masked() {
		hidden = "1"
	} else if len(MaskedColumns(t.Feed)) > 0 {
		hidden = t.slipped(c)
	}
	return c.shown(hidden)
}

// ShownValues is SQL for all of a reject's values as they may leave ODS. One lambda judges every cell, since ClickHouse is slow to analyse one for each.
// In a malformed row any text may be a masked column's, so none of it shows.
func (t Tables) ShownValues() string {
	var masked []string
	for _, field := range t.Feed.Fields {
		if field.Masked() {
			masked = append(masked, field.Name)
		}
	}
	c, hidden := t.anyCell(), fmt.Sprintf("_name = '%s' AND %t OR %s", RawValue, t.Feed.Masked(), isNamed(masked))
	if len(MaskedColumns(t.Feed)) == 0 {
		return fmt.Sprintf("mapApply((_name, _text) -> (_name, %s), received)", c.shown(hidden))
	}
	// The last case is a column that the feed no longer has.
	hidden += fmt.Sprintf(" OR if(%s, %s, %s)", isNamed(ColumnNames(t.Feed)), t.slipped(c), t.MayBeMasked(c.text))
	// What a lambda reads is copied for each cell, so it is given only the masked values, and the problems without their messages.
	return fmt.Sprintf(`arrayMap((_all, received, problems) -> mapApply((_name, _text) -> (_name, %s), _all),
		[received], [mapFilter((_name, _text) -> %s, received)], [arrayMap(_p -> (_p.1, _p.2), problems)])[1]`, c.shown(hidden), isNamed(masked))
}

// ShownAfter is SQL for a closure's corrected row. One that failed again may still have a masked value in another cell.
func (t Tables) ShownAfter() string {
	signs := []string{"0"}
	for _, masked := range MaskedColumns(t.Feed) {
		signs = append(signs, hasPattern("_text", masked.Mask.Kind))
	}
	return fmt.Sprintf("mapApply((_name, _text) -> (_name, if(state = '%s' AND has([%s], _name) AND NOT match(_text, '^\\\\d{4}-\\\\d\\\\d-\\\\d\\\\d') AND (%s), '%s', _text)), after)",
		StateRetried, warehouse.List(ColumnNames(t.Feed), warehouse.Text), strings.Join(signs, " OR "), Redacted)
}

// RuleFilter and RuleDeleted are the rules of the problems of the rows that the feed's `filter` and `deleted` set aside.
const RuleFilter, RuleDeleted = "filter", "deleted"

// LookupRule is the rule of the problems that a lookup finds.
func LookupRule(lookup *project.Lookup) string { return "lookup " + lookup.Name }
