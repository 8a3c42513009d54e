package query

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Tree arranges the entries of a hierarchy, by their keys as text.
type Tree struct {
	// parents is empty text at the top.
	parents  map[string]string
	children map[string][]string
}

// NewTree takes the parent of each entry.
func NewTree(parents map[string]string) *Tree {
	t := &Tree{parents, map[string][]string{}}
	for node, parent := range parents {
		t.children[parent] = append(t.children[parent], node)
	}
	return t
}

// Tree reads a dictionary that has a NodeField, as it is published now.
func (r Reader) Tree(ctx context.Context, dictionary *project.Feed) (*Tree, error) {
	contents, err := r.Feeds.Published(ctx, dictionary)
	if err != nil {
		return nil, err
	}
	return r.TreeOf(ctx, dictionary, contents.Rows())
}

// TreeOf reads a parenthesised query for a dictionary's rows. It takes each entry's latest parent, so all of history is arranged as things stand now.
func (r Reader) TreeOf(ctx context.Context, dictionary *project.Feed, rows string) (*Tree, error) {
	newest := "0"
	if dictionary.ValidFrom != "" {
		newest = fmt.Sprintf("ifNull(toString(%s), '')", warehouse.Name(dictionary.ValidFrom))
	}
	parents := map[string]string{}
	query := fmt.Sprintf("SELECT ifNull(toString(%s), '') AS _node, argMax(ifNull(toString(%s), ''), %s) FROM %s GROUP BY _node",
		warehouse.Name(dictionary.NodeField().Name), warehouse.Name(dictionary.Parent), newest, rows)
	err := r.Feeds.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var node, parent string
		err := row.Scan(&node, &parent)
		parents[node] = parent
		return err
	})
	return NewTree(parents), err
}

// Nodes lists the entries in order.
func (t *Tree) Nodes() []string { return slices.Sorted(maps.Keys(t.parents)) }

// Line is a node and all above it, upwards. It ends at a parent that is no entry, or that it has met before.
func (t *Tree) Line(node string) []string {
	line := []string{node}
	for {
		node = t.parents[node]
		if _, isEntry := t.parents[node]; !isEntry || slices.Contains(line, node) {
			return line
		}
		line = append(line, node)
	}
}

// Below lists the entries at and under some nodes, in order. Nothing is under a node that is no entry.
func (t *Tree) Below(tops ...string) []string {
	found := map[string]bool{}
	for next := slices.Clone(tops); len(next) > 0; next = next[1:] {
		if _, isEntry := t.parents[next[0]]; isEntry && !found[next[0]] {
			found[next[0]], next = true, append(next, t.children[next[0]]...)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Only is the tree of some of the entries. One whose parent is left out is at the top.
func (t *Tree) Only(nodes []string) *Tree {
	parents := map[string]string{}
	for _, node := range nodes {
		if parent, isEntry := t.parents[node]; isEntry {
			parents[node] = parent
		}
	}
	return NewTree(parents)
}

// IsBelow tells whether a node is one of some nodes, or under one.
func (t *Tree) IsBelow(node string, tops ...string) bool {
	return slices.ContainsFunc(t.Line(node), func(above string) bool { return slices.Contains(tops, above) })
}

// Covered lists some nodes with all that lies below them, in order. Where a column has several hierarchies, that must hold in each.
func Covered(trees []*Tree, tops ...string) []string {
	var below []string
	for i, tree := range trees {
		if i == 0 {
			below = tree.Below(tops...)
		} else {
			below = slices.DeleteFunc(below, func(node string) bool { return !tree.IsBelow(node, tops...) })
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(below, tops...))))
}

// Below gives a scope with all that lies below its values, as the hierarchies stand now.
func (r Reader) Below(ctx context.Context, scope map[string][]string) (map[string][]string, error) {
	covered := maps.Clone(scope)
	for column, tops := range scope {
		var trees []*Tree
		for _, dictionary := range r.Feeds.Project.Hierarchies(column) {
			tree, err := r.Tree(ctx, dictionary)
			if err != nil {
				return nil, err
			}
			trees = append(trees, tree)
		}
		covered[column] = Covered(trees, tops...)
	}
	return covered, nil
}
