package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/service"
)

// tree has the parent of each node of a hierarchy that has figures.
type tree map[string]string

func (v *kpiView) readTree(r *request, dimension string) (tree, error) {
	q := v.question
	answer, err := r.user.KPIs.Ask(r.ctx, &service.KPIQuery{Name: q.Name, Measures: q.Measures[:min(1, len(q.Measures))], Rollup: dimension})
	if err != nil {
		return nil, err
	}
	// With no other dimension and no grain, the node and its parent come first.
	parents := tree{}
	for _, row := range answer.Rows {
		parents[row[0].Text] = row[1].Text
	}
	return parents, nil
}

// line is a node with all above it, from the top down.
func (t tree) line(node string) (line []string) {
	for ; node != "" && !slices.Contains(line, node); node = t[node] {
		line = slices.Insert(line, 0, node)
	}
	return line
}

func (t tree) below(node string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(other string) bool { return !slices.Contains(t.line(t[other]), node) })
}

// chosen lists the values that conditions give a dimension.
func chosen(where []string, dimension string) (values []string) {
	for _, condition := range where {
		if value, found := strings.CutPrefix(condition, dimension+"="); found {
			values = append(values, value)
		}
	}
	return values
}

// followHierarchies makes a chosen node stand for all below it, whether or not its dimension is rolled up.
func (v *kpiView) followHierarchies(r *request) error {
	q := &v.question
	for _, dimension := range v.Dimensions {
		nodes := chosen(q.Where, dimension.Name)
		if dimension.Hierarchy == "" || len(nodes) == 0 && dimension.Name != q.Rollup {
			continue
		}
		t, err := v.readTree(r, dimension.Name)
		if err != nil {
			return err
		}
		for _, node := range nodes {
			if _, known := t[node]; !known {
				r.notices = append(r.notices, notice{Tone: careful, Text: r.t("%q has no figures that are yours to see. A condition takes a code, and not its label.", node)})
			}
		}
		if dimension.Name == q.Rollup {
			v.tree, v.branches = t, map[string]bool{}
			for _, parent := range t {
				v.branches[parent] = parent != ""
			}
			v.reachChosen(r, nodes)
			continue
		}
		for _, node := range nodes {
			below := t.below(node)
			if len(below) > 0 {
				r.notices = append(r.notices, notice{Tone: quiet, Text: r.t("%v takes in all that lies below it.", node)})
			}
			for _, other := range below {
				q.Where = append(slices.Clip(q.Where), dimension.Name+"="+other)
			}
		}
	}
	return nil
}

// reachChosen moves a level that lies above the chosen nodes down to them, or to the children of a single one.
func (v *kpiView) reachChosen(r *request, nodes []string) {
	if v.question.Depth == 0 || len(nodes) == 0 {
		return
	}
	top := len(v.tree.line(slices.MinFunc(nodes, func(a, b string) int { return len(v.tree.line(a)) - len(v.tree.line(b)) })))
	if len(nodes) == 1 && v.branches[nodes[0]] {
		top++
	}
	v.question.Depth = max(v.question.Depth, top)
	r.query.Set("depth", fmt.Sprint(v.question.Depth))
}

// crumb is a step on the way down a hierarchy.
type crumb struct{ Name, Link string }

// narrowed is the page's conditions, with those on one dimension replaced.
func (r *request) narrowed(dimension string, values ...string) []string {
	where := slices.DeleteFunc(slices.Clone(r.query["where"]), func(condition string) bool { return strings.HasPrefix(condition, dimension+"=") })
	for _, value := range values {
		where = append(where, dimension+"="+value)
	}
	return append(each("where", where), "sort", "")
}

// splitWithout is the page's dimensions less one.
func (v *kpiView) splitWithout(dimension string) []string {
	return slices.DeleteFunc(slices.Clone(v.question.By), func(name string) bool { return name == dimension })
}

// into leads into a value: down a hierarchy, and from its leaves or any other value to the next dimension.
func (v *kpiView) into(r *request, dimension, value string) string {
	q, pairs := v.question, r.narrowed(dimension, value)
	if dimension == q.Rollup && v.branches[value] {
		return r.link(append(pairs, "depth", fmt.Sprint(len(v.tree.line(value))+1))...)
	} else if dimension == q.Rollup {
		pairs = append(pairs, "rollup", "", "depth", "")
	}
	by := v.splitWithout(dimension)
	for _, next := range v.Dimensions {
		if len(by) == 0 && len(chosen(q.Where, next.Name)) == 0 && !v.isDimension(next.Name) {
			by = append(by, next.Name)
		}
	}
	return r.link(append(pairs, each("by", by)...)...)
}

// path is the chosen node of the rolled-up hierarchy with all above it, if there is just one and it has figures.
func (v *kpiView) path() []string {
	if nodes := chosen(v.question.Where, v.question.Rollup); len(nodes) == 1 {
		if _, known := v.tree[nodes[0]]; known {
			return v.tree.line(nodes[0])
		}
	}
	return nil
}

// layOutDrill makes the links that begin a walk down each hierarchy, and those that lead back up.
func (v *kpiView) layOutDrill(r *request) {
	v.Drills = map[string]string{}
	for _, dimension := range v.Dimensions {
		if dimension.Hierarchy != "" {
			v.Drills[dimension.Name] = r.link(append(each("by", v.splitWithout(dimension.Name)), "rollup", dimension.Name, "depth", "1", "sort", "")...)
		}
	}
	if rollup := v.question.Rollup; rollup != "" {
		v.Crumbs = []crumb{{r.t("All"), r.link(append(r.narrowed(rollup), "depth", "1")...)}}
		for _, node := range v.path() {
			v.Crumbs = append(v.Crumbs, crumb{v.Labels.beside(rollup, node), v.into(r, rollup, node)})
		}
	}
}
