package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/service"
)

// drill makes the links that lead into a value: down a hierarchy, and from its leaves or any other value to the next dimension.
type drill struct {
	r    *request
	view *kpiView
	// parents has the parent of each node of the hierarchy that is rolled up, and branches those that have children.
	parents  map[string]string
	branches map[string]bool
}

// crumb is a step on the way down a hierarchy.
type crumb struct{ Name, Link string }

func newDrill(r *request, view *kpiView) (*drill, error) {
	d, q := &drill{r, view, map[string]string{}, map[string]bool{}}, view.question
	if q.Rollup == "" {
		return d, nil
	}
	tree, err := r.user.KPIs.Ask(r.ctx, &service.KPIQuery{Name: q.Name, Measures: q.Measures[:min(1, len(q.Measures))], Rollup: q.Rollup})
	if err != nil {
		return nil, err
	}
	// With no other dimension and no grain, the node and its parent come first.
	for _, row := range tree.Rows {
		d.parents[row[0].Text], d.branches[row[1].Text] = row[1].Text, row[1].Text != ""
	}
	return d, nil
}

// narrowed is the question's conditions, with those on one dimension replaced.
func (d *drill) narrowed(dimension string, values ...string) []string {
	where := slices.DeleteFunc(slices.Clone(d.view.question.Where), func(condition string) bool { return strings.HasPrefix(condition, dimension+"=") })
	for _, value := range values {
		where = append(where, dimension+"="+value)
	}
	return append(each("where", where), "sort", "")
}

func (d *drill) into(dimension, value string) string {
	q, pairs := d.view.question, d.narrowed(dimension, value)
	if dimension == q.Rollup && d.branches[value] {
		return d.r.link(append(pairs, "depth", fmt.Sprint(len(d.line(value))+1))...)
	} else if dimension == q.Rollup {
		pairs = append(pairs, "rollup", "", "depth", "")
	}
	by := slices.DeleteFunc(slices.Clone(q.By), func(name string) bool { return name == dimension })
	for _, next := range d.view.Dimensions {
		fixed := slices.ContainsFunc(q.Where, func(condition string) bool { return strings.HasPrefix(condition, next.Name+"=") })
		if len(by) == 0 && !fixed && !d.view.isDimension(next.Name) {
			by = append(by, next.Name)
		}
	}
	return d.r.link(append(pairs, each("by", by)...)...)
}

// line is a node with all above it, from the top down.
func (d *drill) line(node string) (line []string) {
	for ; node != "" && !slices.Contains(line, node); node = d.parents[node] {
		line = slices.Insert(line, 0, node)
	}
	return line
}

func (d *drill) crumbs() []crumb {
	q := d.view.question
	if q.Rollup == "" {
		return nil
	}
	crumbs := []crumb{{d.r.t("All"), d.r.link(append(d.narrowed(q.Rollup), "depth", "1")...)}}
	for _, condition := range q.Where {
		if node, found := strings.CutPrefix(condition, q.Rollup+"="); found && len(crumbs) == 1 {
			for _, above := range d.line(node) {
				crumbs = append(crumbs, crumb{above, d.into(q.Rollup, above)})
			}
		}
	}
	return crumbs
}
