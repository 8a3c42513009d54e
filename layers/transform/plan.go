// Package transform turns a feed's definition into SQL. It touches no store.
package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Inputs are what a plan needs to know beside the feed's definition.
type Inputs struct {
	Secrets feedtable.Secrets
	// Entries has a parenthesised query for the rows of each feed that this one needs, and Marks the mark at which it is read.
	Entries map[string]string
	Marks   map[string]uint32
	// Families has the family of ClickHouse's type for each derived column's expression.
	Families map[string]string
	// Surrogates is the table of the feed's numbers, or a query in its place.
	Surrogates string
	// Replaying is set when the rows come from ODS_ERR or DW, and have tags.
	Replaying bool
}

// Plan is a feed's filter, rules, lookups and derivations as nested SELECTs over ODS_TMP.
type Plan struct {
	Feed   *project.Feed
	Checks []Check
	// Dictionaries has the mark at which each is read, so that all passes see the same entries.
	Dictionaries map[string]uint32
	// Base is a query for the entries of the dictionary that this one is built from.
	Base      string
	Replaying bool

	inputs Inputs
	// levels wrap one another, the first innermost.
	levels []level
	// failing is SQL for the rows on which an expression was found to throw.
	failing string
}

type level struct {
	columns []string
	// join is given the query of the level below.
	join func(below string) string
}

// Check is a flag column that is 1 for the rows that have one problem.
type Check struct {
	Flag         string
	Verdict      Verdict
	Column, Rule string
	Message      *message.Message
}

// New compiles a feed's definition.
func New(feed *project.Feed, inputs Inputs) *Plan { return compile(feed, inputs, "") }

// Sparing gives the same plan, but for rejecting the rows of a condition before any expression can throw on them.
func (p *Plan) Sparing(failing string) *Plan { return compile(p.Feed, p.inputs, failing) }

func compile(feed *project.Feed, inputs Inputs, failing string) *Plan {
	p := &Plan{
		Feed: feed, Dictionaries: inputs.Marks, Base: inputs.Entries[feed.From], Replaying: inputs.Replaying,
		inputs: inputs, levels: []level{{}}, failing: failing,
	}
	if failing != "" {
		p.addCheck(failing, Check{Verdict: Mistyped, Rule: "expression", Message: message.New("row.expression_fails")})
	}
	for _, step := range feed.Steps {
		p.addStep(step)
	}
	for _, field := range feed.RowFields() {
		if field.Required && !feed.Declares(field.Name) {
			p.addCheck(fmt.Sprintf("isNull(%s) AND NOT (%s)", warehouse.Name(field.Name), p.AnyFlag(1, Duplicate)),
				Check{Verdict: Incomplete, Column: field.Name, Rule: "required", Message: message.New("cell.required")})
		}
	}
	if len(feed.Key) > 0 && !p.KeyIsDeclared() {
		p.add(p.KeyHash() + " AS _key")
	}
	if feed.Surrogate != "" {
		p.addSurrogate()
	}
	// No row fails these two by itself: the judge gives them, by the rows that share its key.
	if GuardsKeys(feed) {
		p.addCheck("0", Check{Verdict: Conflict, Rule: RuleScope, Message: message.New("row.outside_scope")})
	}
	if feed.Dictionary {
		p.addCheck("0", Check{Verdict: Filtered, Rule: "edited", Message: message.New("row.edited")})
	}
	return p
}

func (p *Plan) addStep(step project.Step) {
	switch step := step.(type) {
	case *project.Filter:
		// The filter sees totals too: one that it takes is not compared with the rows.
		p.addCheck(fmt.Sprintf("if(%s, 0, NOT %s)", p.unfit(), step.Keep.SQL()), Check{Verdict: Filtered, Rule: feedtable.RuleFilter, Message: message.New("row.filtered", "filter", step.Keep.Text)})
	case *project.Deletion:
		p.addCheck(fmt.Sprintf("if(%s, 0, %s)", p.unfit(), step.When.SQL()), Check{Verdict: Filtered, Rule: feedtable.RuleDeleted, Message: message.New("day.row_ends_history")})
	case *project.Rule:
		p.addCondition(step.Check, Check{
			Verdict: RuleFailed, Column: p.firstColumn(step), Rule: step.Name,
			Message: RuleMessage(step),
		})
	case *project.Lookup:
		p.addLookup(step, p.inputs.Entries[step.Name])
	case *project.Derive:
		p.addDerive(step)
	}
}

func (p *Plan) add(columns ...string) {
	last := &p.levels[len(p.levels)-1]
	last.columns = append(last.columns, columns...)
}

func (p *Plan) addCheck(condition string, c Check) {
	c.Flag = fmt.Sprintf("_check%d", len(p.Checks)+1)
	p.add(fmt.Sprintf("toUInt8(ifNull(%s, 0)) AS %s", condition, c.Flag))
	p.Checks = append(p.Checks, c)
}

// addCondition spares the expression malformed and filtered rows, on which it might throw.
func (p *Plan) addCondition(e project.Expression, c Check) {
	p.addCheck(fmt.Sprintf("if(%s OR %s, 0, NOT %s)", p.unfit(), p.AnyFlag(Filtered, Filtered), e.SQL()), c)
}

// AnyFlag is SQL that tells whether the steps so far gave the row a verdict in this range.
func (p *Plan) AnyFlag(from, to Verdict) string {
	flags := []string{"0"}
	if from <= Filtered {
		flags = append(flags, fmt.Sprintf("_fault BETWEEN %d AND %d", from, to))
	}
	for _, c := range p.Checks {
		if c.Verdict >= from && c.Verdict <= to {
			flags = append(flags, c.Flag)
		}
	}
	return strings.Join(flags, " OR ")
}

// TakenByFilter is SQL that tells whether the feed's filter takes a row.
func (p *Plan) TakenByFilter() string {
	if at := slices.IndexFunc(p.Checks, func(c Check) bool { return c.Verdict == Filtered && c.Rule == feedtable.RuleFilter }); at >= 0 {
		return p.Checks[at].Flag
	}
	return "0"
}

// Problems is SQL that lists each check as a reject's problem.
func (p *Plan) Problems() string {
	return warehouse.List(p.Checks, func(c Check) string {
		return Problem(c.Column, c.Rule, c.Message)
	})
}

// Problem is SQL for one like those that the reader gives: its column, rule, text, and code with arguments.
func Problem(column, rule string, m *message.Message) string {
	return "(" + warehouse.List([]string{column, rule, m.Error(), m.Encode()}, warehouse.Text) + ")"
}

// RuleMessage is what a row is told that fails a rule.
func RuleMessage(rule *project.Rule) *message.Message {
	if rule.Message != "" {
		return message.New("row.rule_message", "text", rule.Message)
	}
	return message.New("row.rule_false", "check", rule.Check.Text)
}

// firstColumn is the one that a step's problem is pinned on.
func (p *Plan) firstColumn(step project.Step) string {
	for _, name := range step.Needs() {
		if _, err := p.Feed.Field(name); err == nil {
			return name
		}
	}
	return ""
}

// Over is a parenthesised query for the rows of ODS_TMP that meet a condition, with all that the steps add.
// ClickHouse computes only the columns that are then used.
func (p *Plan) Over(ods warehouse.Table, condition string) string {
	return p.wrap(p.asRead(ods, condition))
}

// wrap adds the levels to a parenthesised query.
func (p *Plan) wrap(query string) string {
	for _, level := range p.levels {
		if len(level.columns) > 0 {
			join := ""
			if level.join != nil {
				join = level.join(query)
			}
			query = fmt.Sprintf("(SELECT _below.*, %s FROM %s AS _below %s)", strings.Join(level.columns, ", "), query, join)
		}
	}
	return query
}

// asRead is over, without what the steps add.
func (p *Plan) asRead(ods warehouse.Table, condition string) string {
	if p.KeyIsDeclared() {
		return fmt.Sprintf("(SELECT *, _key FROM %s WHERE %s)", ods, condition)
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s)", ods, condition)
}

// Keyed is over for a query of keys, row hashes, versions and times alone. ClickHouse would join even what it does not use.
func (p *Plan) Keyed(ods warehouse.Table, condition string) string {
	isRead := func(name string) bool { return name == "" || p.Feed.Declares(name) }
	if p.KeyIsDeclared() && !p.Feed.Dictionary && isRead(p.Feed.RowTime()) && isRead(p.Feed.VersionColumn) && p.followsDate() == nil {
		return p.asRead(ods, condition)
	}
	return p.Over(ods, condition)
}

// unfit is SQL for whether a row must be kept from the feed's expressions.
func (p *Plan) unfit() string {
	return fmt.Sprintf("(_fault = %d OR %s)", Malformed, cmp.Or(p.failing, "0"))
}

// Stored is masked, but leaves alone what came from DW and is masked already.
func (p *Plan) Stored(field *project.Field) string {
	if p.Replaying && field.Masked() && p.Feed.Declares(field.Name) {
		return fmt.Sprintf("if(%s = '', %s, %s)", TagMaskedHash, p.inputs.Secrets.Masked(field), warehouse.Name(field.Name))
	}
	return p.inputs.Secrets.Masked(field)
}

// Masked is SQL for a column's value as it may leave ODS.
func (p *Plan) Masked(field *project.Field) string { return p.inputs.Secrets.Masked(field) }
