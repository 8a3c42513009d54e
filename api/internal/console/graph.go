package console

import (
	"fmt"
	"slices"

	"github.com/jedib0t/go-pretty/v6/text"
)

// The sizes in a drawing of a graph. The template of a node repeats its width and height.
const (
	nodeWidth, nodeHeight = 156, 46
	gapAcross, gapDown    = 44, 12
	nodeLetters           = 20
)

// node is a step of a job, or a column or measure of a lineage.
type node struct {
	id    string
	after []string
	// last keeps it in the last column.
	last bool

	Name, Note, Tone, Link string
	X, Y                   int
}

// Short is as much of a text as fits in the node.
func (*node) Short(whole string) string { return shortened(whole, nodeLetters) }

func shortened(whole string, letters int) string { return text.Snip(whole, letters, "…") }

// graph is drawn from left to right.
type graph struct {
	Title         string
	Width, Height int
	Nodes         []*node
	Edges         []string
}

// layOut puts each node in the column after all that it follows, which must come before it in the list.
func layOut(title string, nodes []*node) *graph {
	g, byID, column := &graph{Title: title, Nodes: nodes}, map[string]*node{}, map[string]int{}
	columns := 0
	for _, n := range nodes {
		byID[n.id] = n
		for _, id := range n.after {
			column[n.id] = max(column[n.id], column[id]+1)
		}
		columns = max(columns, column[n.id]+1)
	}
	members := make([][]*node, columns)
	for _, n := range nodes {
		if n.last {
			column[n.id] = columns - 1
		}
		members[column[n.id]] = append(members[column[n.id]], n)
	}
	for i, members := range members {
		free := 2
		for _, n := range members {
			// A node stands beside the first that it follows, where there is room.
			if n.X, n.Y = 2+i*(nodeWidth+gapAcross), free; len(n.after) > 0 && !n.last && byID[n.after[0]] != nil {
				n.Y = max(free, byID[n.after[0]].Y)
			}
			free = n.Y + nodeHeight + gapDown
			g.Width, g.Height = n.X+nodeWidth+2, max(g.Height, n.Y+nodeHeight+2)
		}
	}
	for _, n := range nodes {
		for _, id := range n.after {
			if from := byID[id]; from != nil {
				g.Edges = append(g.Edges, curve(from.X+nodeWidth, from.Y+nodeHeight/2, n.X, n.Y+nodeHeight/2))
			}
		}
	}
	return g
}

// withoutShortcuts drops each edge that a longer way implies.
func withoutShortcuts(nodes []*node) []*node {
	above := map[string]map[string]bool{}
	for _, n := range nodes {
		all := map[string]bool{}
		for _, id := range n.after {
			for earlier := range above[id] {
				all[earlier] = true
			}
		}
		n.after = slices.DeleteFunc(slices.Clone(n.after), func(id string) bool { return all[id] })
		for _, id := range n.after {
			all[id] = true
		}
		above[n.id] = all
	}
	return nodes
}

// curve is an SVG path that leaves one point and reaches another level.
func curve(x1, y1, x2, y2 int) string {
	return fmt.Sprintf("M%d %dC%d %[2]d %[3]d %[5]d %[4]d %[5]d", x1, y1, (x1+x2)/2, x2, y2)
}
