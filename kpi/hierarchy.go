package kpi

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/warehouse"
	layerquery "github.com/decant-etl/decant/layers/query"
)

// tree is a hierarchy's entries.
type tree = layerquery.Tree

// readTree gives the hierarchy that a query rolls up, as far as its scope goes. A node above that would pass a part off as its whole.
func (r *reading) readTree(ctx context.Context, q *query) (*tree, error) {
	v, err := r.view(ctx, q.rolled.Hierarchy)
	if err != nil {
		return nil, err
	}
	t, err := r.loader.Rows.TreeOf(ctx, q.rolled.Hierarchy, v.rows)
	if nodes, scoped := q.Scope[q.rolled.Name]; scoped && err == nil {
		t = t.Only(nodes)
	}
	return t, err
}

// rolledUp repeats each row of a query for every node that takes it in, with that node as its value.
// A value that is no entry stands alone at the top.
func (q *query) rolledUp(rows string, t *tree) string {
	depth := q.Depth
	if q.rollsSplit() { // each set counts levels from its own top
		depth = 0
	}
	var members, nodes []string
	for _, member := range t.Nodes() {
		line := t.Line(member)
		for i, node := range line {
			outside := slices.ContainsFunc(q.filters, func(f *filter) bool { return f.subtree && !t.IsBelow(node, f.values...) })
			if !outside && (depth == 0 || depth == len(line)-i) {
				members, nodes = append(members, member), append(nodes, node)
			}
		}
	}
	typed := func(values []string) string {
		return fmt.Sprintf("CAST([%s] AS Array(%s))", listEach(values, warehouse.Text), warehouse.BaseType(q.rolled.Field, q.plan.Feed.Zone))
	}
	join := "LEFT"
	if depth > 1 || depth == 1 && slices.ContainsFunc(q.filters, func(f *filter) bool { return f.subtree }) {
		join = "INNER"
	}
	return fmt.Sprintf(`(SELECT * REPLACE (ifNull(_node, %[1]s) AS %[1]s) FROM (SELECT * FROM %[2]s AS _own
  %[3]s JOIN (SELECT _member, _node FROM system.one ARRAY JOIN %[4]s AS _member, %[5]s AS _node) AS _tree ON %[1]s = _member))`,
		warehouse.Name(q.rolled.Name), rows, join, typed(members), typed(nodes))
}
