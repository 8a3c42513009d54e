package kpi

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// tree has the parent of each entry of a hierarchy, as text. It is empty at the top.
type tree struct{ parents map[string]string }

// readTree takes each entry's latest parent, so all of history is rolled up as things stand now.
func (r *reading) readTree(ctx context.Context, dictionary *project.Feed) (*tree, error) {
	newest := "0"
	if dictionary.ValidFrom != "" {
		newest = fmt.Sprintf("ifNull(toString(%s), '')", warehouse.Name(dictionary.ValidFrom))
	}
	v, err := r.view(ctx, dictionary)
	if err != nil {
		return nil, err
	}
	t := &tree{parents: map[string]string{}}
	query := fmt.Sprintf("SELECT ifNull(toString(%s), '') AS _node, argMax(ifNull(toString(%s), ''), %s) FROM %s GROUP BY _node",
		warehouse.Name(dictionary.NodeField().Name), warehouse.Name(dictionary.Parent), newest, v.rows)
	return t, r.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var node, parent string
		err := row.Scan(&node, &parent)
		t.parents[node] = parent
		return err
	})
}

// line is a node and all above it, upwards. It ends at a parent that is no entry, or that it has met before.
func (t *tree) line(node string) []string {
	line := []string{node}
	for {
		node = t.parents[node]
		if _, isEntry := t.parents[node]; !isEntry || slices.Contains(line, node) {
			return line
		}
		line = append(line, node)
	}
}

// below lists the entries at and under some nodes.
func (t *tree) below(tops []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.parents)), func(node string) bool { return !t.isBelow(node, tops) })
}

func (t *tree) isBelow(node string, tops []string) bool {
	return slices.ContainsFunc(t.line(node), func(above string) bool { return slices.Contains(tops, above) })
}

// rolledUp repeats each row of a query for every node that takes it in, with that node as its value.
// A value that is no entry stands alone at the top.
func (q *query) rolledUp(rows string, t *tree) string {
	var members, nodes []string
	for _, member := range slices.Sorted(maps.Keys(t.parents)) {
		line := t.line(member)
		for i, node := range line {
			outside := slices.ContainsFunc(q.filters, func(f *filter) bool { return f.subtree && !t.isBelow(node, f.values) })
			if !outside && (q.Depth == 0 || q.Depth == len(line)-i) {
				members, nodes = append(members, member), append(nodes, node)
			}
		}
	}
	typed := func(values []string) string {
		return fmt.Sprintf("CAST([%s] AS Array(%s))", listEach(values, warehouse.Text), warehouse.BaseType(q.rolled.Field, q.plan.Feed.Zone))
	}
	join := "LEFT"
	if q.Depth > 1 || q.Depth == 1 && slices.ContainsFunc(q.filters, func(f *filter) bool { return f.subtree }) {
		join = "INNER"
	}
	return fmt.Sprintf(`(SELECT * REPLACE (ifNull(_node, %[1]s) AS %[1]s) FROM (SELECT * FROM %[2]s AS _own
  %[3]s JOIN (SELECT _member, _node FROM system.one ARRAY JOIN %[4]s AS _member, %[5]s AS _node) AS _tree ON %[1]s = _member))`,
		warehouse.Name(q.rolled.Name), rows, join, typed(members), typed(nodes))
}
