package sqlguard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// node is a line of EXPLAIN AST, such as "Function plus (alias total) (children 1)", with the lines under it.
type node struct {
	kind, name, alias string
	children          []*node
}

var nodeLine = regexp.MustCompile(`^( *)(\S+)(.*?)(?: \(alias (.*?)\))?(?: \(children (\d+)\))?$`)

// parse reads a tree whose indents and counts of children agree. ClickHouse prints names unescaped,
// so one with a line break could pose as nodes, but it cannot make the counts agree.
func parse(lines []string) (root *node, ok bool) {
	root, rest := parseNode(lines, 0)
	return root, root != nil && len(rest) == 0
}

func parseNode(lines []string, depth int) (n *node, rest []string) {
	if len(lines) == 0 {
		return nil, nil
	}
	parts := nodeLine.FindStringSubmatch(lines[0])
	if parts == nil || len(parts[1]) != depth {
		return nil, nil
	}
	n, rest = &node{kind: parts[2], name: strings.TrimPrefix(parts[3], " "), alias: parts[4]}, lines[1:]
	count, _ := strconv.Atoi(parts[5]) // a leaf has none
	for range count {
		var child *node
		if child, rest = parseNode(rest, depth+1); child == nil {
			return nil, nil
		}
		n.children = append(n.children, child)
	}
	return n, rest
}

// arguments are those of a function.
func (n *node) arguments() []*node {
	if len(n.children) == 0 {
		return nil
	}
	return n.children[0].children
}

// defines tells whether the node or one under it has an alias.
func (n *node) defines(alias string) bool {
	return n.alias == alias || slices.ContainsFunc(n.children, func(child *node) bool { return child.defines(alias) })
}
