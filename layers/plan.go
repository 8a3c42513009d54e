package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// plan is a feed's filter, rules, lookups and derivations as nested SELECTs over ODS_TMP.
type plan struct {
	*Loader
	feed *project.Feed
	// levels wrap one another, the first innermost.
	levels []level
	checks []check
	// dictionaries has the mark at which each is read, so that all passes see the same entries.
	dictionaries map[string]uint32
	// base is a query for the entries of the dictionary that this one is built from.
	base string
	// recycling is set when the rows come from ODS_ERR or DW, and carry tags.
	recycling bool
	// checking is set for a plan that is never run.
	checking bool
	// culprits is SQL for the rows on which an expression was found to throw.
	culprits string
}

type level struct {
	columns []string
	// join is given the query of the level below.
	join func(below string) string
}

// check is a flag column that is 1 for the rows that have one problem.
type check struct {
	flag                  string
	verdict               verdict
	column, rule, message string
}

// Check reports, as a *project.Error, what the reader or ClickHouse finds wrong in a feed's file,
// and a change to it that its stored rows do not allow. It changes nothing.
func (l *Loader) Check(ctx context.Context, feed *project.Feed) error {
	if err := ingest.Check(feed); err != nil {
		return err
	}
	if err := (&plan{Loader: l, feed: feed, checking: true}).build(ctx); err != nil {
		return err
	}
	if _, err := stream.Passwords(l.project, feed); err != nil {
		return err
	}
	state, err := l.control.Feed(ctx, feed.Name)
	if err != nil || state.Shape == nil {
		return err
	}
	_, _, err = l.wayToShape(ctx, feed, *state.Shape)
	return err
}

func (l *Loader) newPlan(ctx context.Context, feed *project.Feed) (*plan, error) {
	return l.planFor(ctx, feed, control.KindLoad)
}

func (l *Loader) planFor(ctx context.Context, feed *project.Feed, kind control.Kind) (*plan, error) {
	if err := ingest.Check(feed); err != nil {
		return nil, err
	}
	p := &plan{Loader: l, feed: feed, recycling: kind == control.KindReplay || kind.Rewrites()}
	return p, p.build(ctx)
}

func (p *plan) build(ctx context.Context) error {
	l, feed := p.Loader, p.feed
	p.levels, p.dictionaries = []level{{}}, map[string]uint32{}
	if p.culprits != "" {
		p.addCheck(p.culprits, check{verdict: mistyped, rule: "expression", message: "an expression of the feed fails on this row, as a division by zero does"})
	}
	entries := map[string]string{}
	for _, needed := range feed.Needs() {
		contents, err := l.Published(ctx, needed)
		// A change that is refused is a fault of that feed's own file.
		if _, refused := errors.AsType[*project.Error](err); err != nil && (!refused || !p.checking) {
			return err
		}
		p.dictionaries[needed.Name], entries[needed.Name] = contents.Mark, l.entriesOf(contents)
	}
	p.base = entries[feed.From]
	for _, step := range feed.Steps {
		if err := p.addStep(ctx, step, entries); err != nil {
			return err
		}
	}
	for _, field := range feed.Fields {
		if field.Required && !feed.Declares(field.Name) {
			p.addCheck(fmt.Sprintf("isNull(%s) AND NOT (%s)", warehouse.Name(field.Name), p.anyFlag(1, duplicate)),
				check{verdict: incomplete, column: field.Name, rule: "required", message: "a value is required"})
		}
		if field.Mask.Kind == project.MaskSQL {
			if _, err := l.warehouse.TypeOf(ctx, field.Mask.SQL, []*project.Field{field}); err != nil {
				return err
			}
		}
	}
	if len(feed.Key) > 0 && !p.keyIsDeclared() {
		p.add(p.keyHash() + " AS _key")
	}
	if feed.Surrogate != "" {
		if err := p.addSurrogate(ctx); err != nil {
			return err
		}
	}
	if guardsKeys(feed) {
		p.addCheck("0", check{verdict: conflict, rule: ruleScope, message: "its key belongs to a row outside the sender's scope"}) // see refuseForeignKeys
	}
	if feed.Dictionary {
		p.addCheck("0", check{verdict: filtered, rule: "edited", message: "an edit stands in its place"}) // see overrule
	}
	return nil
}

func (p *plan) addStep(ctx context.Context, step project.Step, entries map[string]string) error {
	switch step := step.(type) {
	case *project.Filter:
		p.addCondition(step.Keep, check{verdict: filtered, rule: "filter", message: "the filter is false: " + step.Keep.Text})
		return p.warehouse.CheckCondition(ctx, step.Keep, p.feed.Fields)
	case *project.Rule:
		p.addCondition(step.Check, check{
			verdict: ruleFailed, column: p.firstColumn(step), rule: step.Name,
			message: cmp.Or(step.Message, "the rule is false: "+step.Check.Text),
		})
		return p.warehouse.CheckCondition(ctx, step.Check, p.feed.Fields)
	case *project.Lookup:
		p.addLookup(step, entries[step.Name])
	case *project.Derive:
		return p.addDerive(ctx, step)
	}
	return nil
}

func (p *plan) add(columns ...string) {
	last := &p.levels[len(p.levels)-1]
	last.columns = append(last.columns, columns...)
}

func (p *plan) addCheck(condition string, c check) {
	c.flag = fmt.Sprintf("_check%d", len(p.checks)+1)
	p.add(fmt.Sprintf("toUInt8(ifNull(%s, 0)) AS %s", condition, c.flag))
	p.checks = append(p.checks, c)
}

// addCondition spares the expression malformed and filtered rows, on which it might throw.
func (p *plan) addCondition(e project.Expression, c check) {
	p.addCheck(fmt.Sprintf("if(%s OR %s, 0, NOT %s)", p.unfit(), p.anyFlag(filtered, filtered), e.SQL()), c)
}

// anyFlag is SQL that tells whether the steps so far gave the row a verdict in this range.
func (p *plan) anyFlag(from, to verdict) string {
	flags := []string{"0"}
	if from <= mistyped {
		flags = append(flags, fmt.Sprintf("_fault BETWEEN %d AND %d", from, to))
	}
	for _, c := range p.checks {
		if c.verdict >= from && c.verdict <= to {
			flags = append(flags, c.flag)
		}
	}
	return strings.Join(flags, " OR ")
}

// problems is SQL that lists each check as a reject's problem.
func (p *plan) problems() string {
	return joinEach(p.checks, func(c check) string {
		return "(" + joinEach([]string{c.column, c.rule, c.message}, warehouse.Text) + ")"
	})
}

// firstColumn is the one that a step's problem is pinned on.
func (p *plan) firstColumn(step project.Step) string {
	for _, name := range step.Needs() {
		if _, err := p.feed.Field(name); err == nil {
			return name
		}
	}
	return ""
}

// over is a parenthesised query for the rows of ODS_TMP that meet a condition, with all that the steps add.
// ClickHouse computes only the columns that are then used.
func (p *plan) over(ods warehouse.Table, condition string) string {
	query := p.asRead(ods, condition)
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
func (p *plan) asRead(ods warehouse.Table, condition string) string {
	if p.keyIsDeclared() {
		return fmt.Sprintf("(SELECT *, _key FROM %s WHERE %s)", ods, condition)
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s)", ods, condition)
}

// keyed is over for a query of keys, row hashes and times alone. ClickHouse would join even what it does not use.
func (p *plan) keyed(ods warehouse.Table, condition string) string {
	if p.keyIsDeclared() && !p.feed.Dictionary && (p.feed.Time == "" || p.feed.Declares(p.feed.Time)) {
		return p.asRead(ods, condition)
	}
	return p.over(ods, condition)
}
