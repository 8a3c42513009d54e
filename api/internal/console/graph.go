package console

import (
	"fmt"
	"math"
	"slices"

	"github.com/jedib0t/go-pretty/v6/text"
)

// The sizes in a drawing of a graph. The template of a node repeats its width and height.
const (
	nodeWidth, nodeHeight = 156, 46
	gapAcross, gapDown    = 56, 12
	nodeLetters           = 20
)

// node is a step of a job, or a column or measure of a lineage.
type node struct {
	id    string
	after []string
	// last keeps it in the last column.
	last bool
	// inputs are in the column before. A lane is a node of no height.
	inputs []*node
	height int

	Name, Note, Tone, Link string
	X, Y                   int
}

func (n *node) middle() int { return n.Y + n.height/2 }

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
// An edge passes the columns between its ends in a lane of its own, so it never runs behind a node.
func layOut(title string, nodes []*node) *graph {
	g, columns, outputs := &graph{Title: title, Nodes: nodes}, columnsOf(nodes), map[*node][]*node{}
	for i, members := range columns {
		for _, n := range members {
			n.X = 2 + i*(nodeWidth+gapAcross)
			for _, from := range n.inputs {
				outputs[from] = append(outputs[from], n)
			}
		}
		level(members, func(n *node) []*node { return n.inputs })
	}
	// On the way back, what fans out moves to the middle of its fan.
	for _, members := range slices.Backward(columns) {
		level(members, func(n *node) []*node { return outputs[n] })
	}
	all, top := slices.Concat(columns...), math.MaxInt
	for _, n := range all {
		top = min(top, n.Y)
	}
	for _, n := range all {
		n.Y += 2 - top
		g.Width, g.Height = n.X+nodeWidth+2, max(g.Height, n.Y+n.height+2)
		for _, from := range n.inputs {
			g.Edges = append(g.Edges, curve(from.X+nodeWidth, from.middle(), n.X, n.middle()))
		}
		if n.height == 0 {
			g.Edges = append(g.Edges, fmt.Sprintf("M%d %dh%d", n.X, n.Y, nodeWidth))
		}
	}
	return g
}

// level puts each node of a column as high as the middle of its neighbours, as far as there is room.
func level(members []*node, neighbours func(*node) []*node) {
	for _, n := range members {
		if others, sum := neighbours(n), 0; len(others) > 0 {
			for _, other := range others {
				sum += other.middle()
			}
			n.Y = sum/len(others) - n.height/2
		}
	}
	slices.SortStableFunc(members, func(a, b *node) int { return a.middle() - b.middle() })
	for i := 1; i < len(members); i++ {
		members[i].Y = max(members[i].Y, members[i-1].Y+members[i-1].height+gapDown)
	}
}

// columnsOf sorts nodes into columns, with the lanes that tie each to the column just before it.
func columnsOf(nodes []*node) [][]*node {
	column, last := map[string]int{}, 0
	for _, n := range nodes {
		for _, id := range n.after {
			column[n.id] = max(column[n.id], column[id]+1)
		}
		last = max(last, column[n.id])
	}
	// trails has each node, followed by its lanes.
	columns, trails := make([][]*node, last+1), map[string][]*node{}
	for _, n := range nodes {
		n.height = nodeHeight
		if n.last {
			column[n.id] = last
		}
		for _, id := range n.after {
			trail, reach := trails[id], column[n.id]-column[id]
			if trail == nil {
				continue
			}
			for len(trail) < reach {
				lane, at := &node{inputs: []*node{trail[len(trail)-1]}}, column[id]+len(trail)
				trail, columns[at] = append(trail, lane), append(columns[at], lane)
			}
			trails[id], n.inputs = trail, append(n.inputs, trail[reach-1])
		}
		trails[n.id], columns[column[n.id]] = []*node{n}, append(columns[column[n.id]], n)
	}
	return columns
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
