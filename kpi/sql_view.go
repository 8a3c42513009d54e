package kpi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Show gives each KPI of a feed its view for tools that speak SQL, and drops those of KPIs that are gone.
// A view has the rollup's layers as literals, so it is replaced whenever the snapshot moves.
func (k maintainer) Show(ctx context.Context, feed *project.Feed, now control.Snapshot, existing feedtable.Catalogue) error {
	if err := k.showArchived(ctx, feed.Name, now, existing); err != nil {
		return err
	}
	v, owner, plans := view{snapshot: now, dw: k.warehouse.DW}, "KPI of "+feed.Name+": ", k.plansOf(feed)
	for _, p := range plans {
		rollup, found := v.rollup(p)
		if _, exists := existing[k.tableOf(rollup)]; p.digest != "" && (!found || !exists) {
			continue // Recover is about to build it
		}
		if err := k.showKPI(ctx, p, v, owner, existing); err != nil {
			return message.Error("kpi.view_failed", "kpi", p.Name, "cause", err)
		}
	}
	for shown, comment := range existing {
		if !strings.HasPrefix(comment, owner) || slices.ContainsFunc(plans, func(p *plan) bool { return p.View() == shown.Name }) {
			continue
		}
		// The KPI may have gone to another feed, which has made the view its own since the listing.
		ours, err := k.warehouse.Count(ctx, fmt.Sprintf("system.tables WHERE database = %s AND name = %s AND startsWith(comment, %s)",
			warehouse.Text(shown.Database), warehouse.Text(shown.Name), warehouse.Text(owner)))
		if delete(existing, shown); err == nil && ours > 0 {
			err = k.warehouse.Exec(ctx, "DROP VIEW IF EXISTS "+shown.String())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k maintainer) published(name string) warehouse.Table {
	return warehouse.Table{Database: k.warehouse.Published, Name: name}
}

func (k maintainer) replaceView(ctx context.Context, name, query, comment string, existing feedtable.Catalogue) error {
	err := k.warehouse.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s",
		k.published(name), query, warehouse.Text(comment)))
	if err == nil {
		existing[k.published(name)] = comment
	}
	return err
}

// showKPI replaces a KPI's view, unless its comment says that it is current.
func (k maintainer) showKPI(ctx context.Context, p *plan, v view, owner string, existing feedtable.Catalogue) error {
	rows := k.published(p.Feed.Name)
	comment := fmt.Sprintf("%s%.6x", owner, sha256.Sum256([]byte(p.byDay(v, rows, "1")+p.Feed.Version())))
	if comment == existing[k.published(p.View())] {
		return nil
	}
	guard := "1"
	if varying := p.varyingInView(); varying != nil {
		// A condition that ClickHouse cannot use is reported by whatever needs it. The old view would lose its layers.
		if p.check(ctx, k.Engine, varying) != nil {
			delete(existing, k.published(p.View()))
			return k.warehouse.Exec(ctx, "DROP VIEW IF EXISTS "+k.published(p.View()).String())
		}
		var err error
		if guard, err = k.zoneGuard(ctx, p, p.varyingByDay(rows, "1")); err != nil {
			return err
		}
	}
	return k.replaceView(ctx, p.View(), p.byDay(v, rows, guard), comment, existing)
}

type viewColumn struct {
	name      string
	aggregate *aggregate
}

// inView has only what a tool can roll up further without going wrong: sums, counts, least and greatest values, and the parts of a mean or a ratio.
// A balance adds up only within a day, which its name says. A history has no cell for each day, so it has none.
func (p *plan) inView() []viewColumn {
	columns := []viewColumn{{"_rows", p.rows}}
	add := func(name string, l leaf) {
		if a := l.aggregate; a != nil && a.merge != "" && l.window == (project.Window{}) && !slices.Contains(p.dimensionNames(), name) {
			columns = append(columns, viewColumn{name, a})
		}
	}
	for _, m := range p.Measures {
		if t := p.terms[m]; m.Kind == project.Avg && t.left != nil {
			add(m.Name+"__sum", t.left.leaf)
			add(m.Name+"__count", t.right.leaf)
		} else if m.Kind.Balance() && p.ended == nil {
			add(m.Name+"__day", t.leaf)
		} else if m.Kind != project.Computed && !m.Kind.Balance() {
			add(m.Name, t.leaf)
		}
	}
	// A formula with a `where` of its own has parts that no measure shows.
	for _, m := range p.Measures {
		for i, l := range p.terms[m].leaves() {
			shown := slices.ContainsFunc(columns, func(c viewColumn) bool { return c.aggregate == l.aggregate })
			if !shown && !l.isBalance() && slices.Contains(p.stored, l.aggregate) {
				add(fmt.Sprintf("_%s__%d", m.Name, i+1), l)
			}
		}
	}
	return columns
}

// viewColumns gives inView as SQL, with the aggregates that this needs.
func (p *plan) viewColumns() (aggregates []*aggregate, columns []string) {
	for _, c := range p.inView() {
		columns = append(columns, c.aggregate.column+" AS "+warehouse.Name(c.name))
		if !slices.Contains(aggregates, c.aggregate) {
			aggregates = append(aggregates, c.aggregate)
		}
	}
	return aggregates, columns
}

// varyingInView lists the view's aggregates that no rollup can hold, or is nil.
func (p *plan) varyingInView() (varying []*aggregate) {
	aggregates, _ := p.viewColumns()
	for _, a := range aggregates {
		if !a.isStored() {
			varying = append(varying, a)
		}
	}
	return varying
}

// byDay is the view's query. It takes from the rollup all that this holds, and the rest from the rows.
func (p *plan) byDay(v view, rows warehouse.Table, guard string) string {
	aggregates, columns := p.viewColumns()
	dimensions := warehouse.Names(p.dimensionNames()...)
	var parts []string
	if p.digest != "" {
		parts = append(parts, fmt.Sprintf("SELECT %s FROM %s WHERE NOT _monthly", list("_start AS _day", dimensions, listEach(aggregates, func(a *aggregate) string {
			if !a.isStored() {
				return "NULL AS " + a.column
			}
			return a.column
		})), v.cells(p, nil)))
	}
	if p.varyingInView() != nil {
		parts = append(parts, p.varyingByDay(rows, guard))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT %s FROM (%s) GROUP BY %s)", list("_day AS "+project.PeriodColumn, dimensions, list(columns...)),
		list("_day", dimensions, ofCells(aggregates)), strings.Join(parts, " UNION ALL "), list("_day", dimensions))
}

func (p *plan) varyingByDay(rows warehouse.Table, guard string) string {
	aggregates, _ := p.viewColumns()
	dimensions := warehouse.Names(p.dimensionNames()...)
	values := listEach(aggregates, func(a *aggregate) string {
		if !a.isStored() {
			return a.ofRows + " AS " + a.column
		}
		return "NULL AS " + a.column
	})
	return usersql.ClockIn(p.Feed.Zone, fmt.Sprintf("SELECT %s FROM %s GROUP BY %s",
		list(p.day+" AS _day", dimensions, values), p.counted(rows.String(), guard), list("_day", dimensions)))
}

// unread keeps those of a rollup's retired partitions that can be dropped now. A query that began on
// an earlier view may not have opened its layers yet. No view ever showed a refill that was cut short.
func (k maintainer) unread(ctx context.Context, retired []string) ([]string, error) {
	if len(retired) == 0 {
		return nil, nil
	}
	running, err := k.warehouse.Count(ctx, fmt.Sprintf(`system.processes WHERE query_id != queryID() AND query_kind = 'Select'
		AND position(query, 'kpi_') > 0 AND (current_database = %s OR position(query, %[1]s) > 0)`, warehouse.Text(k.warehouse.Published)))
	return slices.DeleteFunc(retired, func(partition string) bool {
		return running > 0 && !strings.HasSuffix(partition, fmt.Sprint("-", refilledLayer))
	}), err
}
