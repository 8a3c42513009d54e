package querytree

import (
	"regexp"
	"slices"
	"strings"
)

// holdsTable has the kinds of node whose identifiers are tables.
var holdsTable = []string{"JOIN TREE", "TABLE EXPRESSION", "LEFT TABLE EXPRESSION", "RIGHT TABLE EXPRESSION", "CROSS_JOIN"}

// noTable is what a SELECT without FROM reads.
const noTable = "system.one"

var inFunction = regexp.MustCompile(`(?i)^(global)?(not)?(null)?in$`)

// Tables lists those that a query reads, apart from its own subqueries in WITH. A name on the right of IN is in doubt: it may be a column.
func (n *Node) Tables() (certain, inDoubt []string) {
	var visit func(n *Node, defined []string)
	visit = func(n *Node, defined []string) {
		// Within itself, a subquery's name is the table's, unless it is recursive.
		outer := defined
		for _, with := range n.Items("WITH") {
			if with.Kind != "QUERY" && with.Kind != "UNION" {
				continue
			}
			defined = append(slices.Clip(defined), with.Name)
		}
		if arguments := n.Items("ARGUMENTS"); n.Kind == "FUNCTION" && inFunction.MatchString(n.Name) && len(arguments) == 2 {
			if right := arguments[1]; right.Kind == "IDENTIFIER" && !slices.Contains(defined, right.Name) {
				inDoubt = append(inDoubt, right.Name)
			}
		}
		for _, child := range n.Children {
			switch {
			case child.Kind == "WITH" && !strings.Contains(n.details, "is_recursive_with: 1"):
				for _, with := range n.Items("WITH") {
					own := slices.DeleteFunc(slices.Clone(defined[len(outer):]), func(name string) bool { return name == with.Name })
					visit(with, slices.Concat(outer, own))
				}
			case child.Kind != "IDENTIFIER":
				visit(child, defined)
			case slices.Contains(holdsTable, n.Kind) && !slices.Contains(defined, child.Name) && child.Name != noTable:
				certain = append(certain, child.Name)
			}
		}
	}
	visit(n, nil)
	return certain, inDoubt
}

var (
	clockFunction  = regexp.MustCompile(`(?i)^(now\w*|today|yesterday|curdate|current_(date|timestamp)|localtime(stamp)?|utc_?timestamp)$`)
	clockKeyword   = regexp.MustCompile(`(?i)^(current_(date|timestamp)|localtime(stamp)?)$`)
	chanceFunction = regexp.MustCompile(`^((?i:rand)(\d+|[A-Z]\w+|om[FPS]\w+)?|generate(UUID|Snowflake)\w+|array(Partial)?Shuffle|arrayRandomSample|groupArraySample)$`)
)

// Volatile names the first function whose value goes by the clock or by chance, if the query has one.
func (n *Node) Volatile() string {
	for node := range n.All() {
		if node.Kind == "FUNCTION" && (clockFunction.MatchString(node.Name) || chanceFunction.MatchString(node.Name)) ||
			node.Kind == "IDENTIFIER" && clockKeyword.MatchString(node.Name) {
			return node.Name
		}
	}
	return ""
}
