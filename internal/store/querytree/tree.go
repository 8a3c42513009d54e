// Package querytree reads ClickHouse's own parse of a query, as Explain has it printed.
package querytree

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Explain is the statement whose lines Parse reads. It resolves no name, and so reads no table.
func Explain(query string) string { return "EXPLAIN QUERY TREE run_passes = 0 " + query }

// Node is a line such as "IDENTIFIER id: 13, alias: t, identifier: txns" or "JOIN TREE", with the lines under it.
type Node struct {
	Kind string
	// Name is that of an identifier, of a function, or of a subquery in WITH.
	Name, Alias string
	Children    []*Node

	details string
}

var (
	aliasPart = regexp.MustCompile(`^\d+, alias: (.*?)(?:, [a-z_]+: |$)`)
	namePart  = map[string]*regexp.Regexp{
		"IDENTIFIER": regexp.MustCompile(`, identifier: (.*?)(?:, final: .*)?$`),
		"FUNCTION":   regexp.MustCompile(`, function_name: (.*?), function_type: `),
		"QUERY":      cteName, "UNION": cteName,
	}
	cteName = regexp.MustCompile(`, cte_name: (.*?)(?:, [a-z_]+: |$)`)
)

// Parse gives a node without a kind, whose child is the query.
func Parse(lines []string) *Node {
	type open struct {
		*Node
		indent int
	}
	root := &Node{}
	stack := []open{{root, -1}}
	for _, line := range lines {
		text := strings.TrimLeft(line, " ")
		n, indent := &Node{}, len(line)-len(text)
		n.Kind, n.details, _ = strings.Cut(text, " id: ")
		if found := aliasPart.FindStringSubmatch(n.details); found != nil {
			n.Alias = found[1]
		}
		if part := namePart[n.Kind]; part != nil {
			if found := part.FindStringSubmatch(n.details); found != nil {
				n.Name = found[1]
			}
		}
		for stack[len(stack)-1].indent >= indent {
			stack = stack[:len(stack)-1]
		}
		parent := stack[len(stack)-1]
		parent.Children, stack = append(parent.Children, n), append(stack, open{n, indent})
	}
	return root
}

// Items lists what a section of a node has, such as the columns under PROJECTION.
func (n *Node) Items(section string) []*Node {
	at := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Kind == section })
	if at < 0 {
		return nil
	}
	items := n.Children[at].Children
	if len(items) == 1 && items[0].Kind == "LIST" {
		return items[0].Children
	}
	return items
}

// All yields the node and all under it.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.walk(yield) })
}
