package kpi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// keepViews gives each KPI of a feed its view for tools that speak SQL, and drops those of KPIs that are gone.
// They read the feed's own view, so they move with its mark.
func (k keeper) keepViews(ctx context.Context, feed *project.Feed) error {
	if _, done := k.viewed.Load(feed); done {
		return nil
	}
	existing, owner := map[string]string{}, "KPI of "+feed.Name+": "
	err := k.warehouse.Each(ctx, fmt.Sprintf("SELECT name, comment FROM system.tables WHERE database = %s AND startsWith(comment, %s)",
		warehouse.Text(k.warehouse.Published), warehouse.Text(owner)), nil, func(row warehouse.Row) error {
		var name, comment string
		err := row.Scan(&name, &comment)
		existing[name] = comment
		return err
	})
	if err != nil {
		return err
	}
	var statements []string
	for _, p := range k.plansOf(feed) {
		query := p.byDay(warehouse.Table{Database: k.warehouse.Published, Name: feed.Name})
		comment := fmt.Sprintf("%s%.6x", owner, sha256.Sum256([]byte(query+feed.Version())))
		// A condition that ClickHouse cannot use is reported by whatever needs it.
		if existing[p.View()] != comment && p.check(ctx, k.Engine, p.aggregates) == nil {
			statements = append(statements, fmt.Sprintf("CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s",
				warehouse.Table{Database: k.warehouse.Published, Name: p.View()}, query, warehouse.Text(comment)))
		}
		delete(existing, p.View())
	}
	for name := range existing {
		statements = append(statements, "DROP VIEW IF EXISTS "+warehouse.Table{Database: k.warehouse.Published, Name: name}.String())
	}
	if err = k.warehouse.Exec(ctx, statements...); err == nil {
		k.viewed.Store(feed, true)
	}
	return err
}

// byDay has only what a tool can roll up further without going wrong: sums, counts, least and greatest values, and the two halves of a mean.
func (p *plan) byDay(rows warehouse.Table) string {
	inner, outer := []*aggregate{p.rows}, []string{p.rows.column + " AS _rows"}
	add := func(name string, t *term) {
		if a := t.aggregate; a != nil && a.merge != "" && t.window == (project.Window{}) && !slices.Contains(p.dimensionNames(), name) {
			if outer = append(outer, a.column+" AS "+warehouse.Name(name)); !slices.Contains(inner, a) {
				inner = append(inner, a)
			}
		}
	}
	for _, m := range p.Measures {
		if t := p.terms[m]; m.Kind == project.Avg && t.left != nil {
			add(m.Name+"__sum", t.left)
			add(m.Name+"__count", t.right)
		} else if m.Kind != project.Computed {
			add(m.Name, t)
		}
	}
	dimensions := warehouse.Names(p.dimensionNames()...)
	return fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s GROUP BY %s)", list("_day AS "+project.PeriodColumn, dimensions, strings.Join(outer, ", ")),
		list(p.day+" AS _day", dimensions, ofRows(inner)), p.counted(rows.String()), list("_day", dimensions))
}
