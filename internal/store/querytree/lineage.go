package querytree

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Resolve is Explain for a tree in which ClickHouse has tied each name to its source, and has written each * out.
func Resolve(query string) string { return "EXPLAIN QUERY TREE passes = 1 " + query }

// tableMark ends the name of a subquery that stands for a table.
const tableMark = "@table"

// AsTable marks a query, so that Lineage takes its columns for those of a table.
func AsTable(name, query string) string {
	return fmt.Sprintf("WITH %s AS (%s) SELECT * FROM %[1]s", warehouse.Name(name+tableMark), query)
}

// Column is one of a table's.
type Column struct{ Table, Name string }

// Lineage has, for the columns of a result, those that their values are computed from. A column that only picks
// rows, in a join, a WHERE or a GROUP BY, is not among them. What cannot be followed to its end is left out whole.
type Lineage map[string][]Column

// Lineage follows the tree that Resolve gives for "SELECT * FROM (…)" back to the tables that AsTable has marked.
func (n *Node) Lineage() Lineage {
	lineage, t := Lineage{}, tracer{map[string]*Node{}, map[slot]origin{}}
	for node := range n.All() {
		if id, _, _ := strings.Cut(node.details, ","); slices.Contains(sourceKinds, node.Kind) {
			t.sources[id] = node
		}
	}
	for _, query := range n.Children {
		for i, column := range query.Items("PROJECTION") {
			if name, _ := reference(column); name != "" {
				if found := t.result(query, i); !found.lost && found.columns != nil {
					lineage[name] = found.columns
				}
			}
		}
	}
	return lineage
}

// sourceKinds are the nodes that a column can be followed through.
var sourceKinds = []string{"QUERY", "UNION", "ARRAY_JOIN", "LAMBDA", "TABLE_FUNCTION"}

var columnPart = regexp.MustCompile(`, column_name: (.*), result_type: .*, source_id: (\d+)$`)

// reference gives a column's name, and the id of the node that it comes from.
func reference(n *Node) (name, source string) {
	if found := columnPart.FindStringSubmatch(n.details); n.Kind == "COLUMN" && found != nil {
		return found[1], found[2]
	}
	return "", ""
}

// origin is what a value is computed from. It is lost if a part of that is unknown.
type origin struct {
	columns []Column
	lost    bool
}

func (o origin) with(other origin) origin {
	more := slices.DeleteFunc(slices.Clone(other.columns), func(c Column) bool { return slices.Contains(o.columns, c) })
	return origin{slices.Concat(o.columns, more), o.lost || other.lost}
}

// slot is one column of a query's result.
type slot struct {
	query *Node
	at    int
}

type tracer struct {
	// sources go by their ids.
	sources map[string]*Node
	// known keeps the work linear where each subquery uses a column of the one before twice.
	known map[slot]origin
}

func (t tracer) result(query *Node, at int) (found origin) {
	if found, known := t.known[slot{query, at}]; known {
		return found
	}
	switch columns, parts := query.Items("PROJECTION"), query.Items("QUERIES"); {
	case at >= 0 && at < len(columns):
		found = t.value(columns[at])
	case len(parts) == 0:
		found.lost = true
	case strings.Contains(query.details, "union_mode: EXCEPT"): // the other parts only take rows away
		found = t.result(parts[0], at)
	default:
		for _, part := range parts {
			found = found.with(t.result(part, at))
		}
	}
	t.known[slot{query, at}] = found
	return found
}

func (t tracer) value(n *Node) (found origin) {
	switch {
	case n.Kind == "COLUMN" && n.Children == nil:
		return t.column(n)
	case n.Kind == "FUNCTION" && n.Name == "exists": // it asks for rows, whatever their columns
		return origin{lost: true}
	case n.Kind == "QUERY" || n.Kind == "UNION":
		for at := range headings(n) {
			found = found.with(t.result(n, at))
		}
		return found
	}
	for _, child := range n.Children {
		found = found.with(t.value(child))
	}
	return found
}

func (t tracer) column(n *Node) origin {
	name, id := reference(n)
	source := t.sources[id]
	switch {
	case source == nil:
	case strings.HasSuffix(source.Name, tableMark):
		return origin{columns: []Column{{strings.TrimSuffix(source.Name, tableMark), name}}}
	case source.Kind == "LAMBDA" || source.Kind == "TABLE_FUNCTION": // a lambda's arrays stand beside it
		return origin{}
	case source.Kind == "ARRAY_JOIN":
		for _, array := range source.Items("JOIN EXPRESSIONS") {
			if own, _ := reference(array); own == name && array.Children != nil {
				return t.value(array)
			}
		}
	default:
		return t.result(source, position(headings(source), name))
	}
	return origin{lost: true}
}

// headings has "NAME TYPE" for each column of a query. Those of a union are its first part's.
func headings(query *Node) (lines []string) {
	if parts := query.Items("QUERIES"); len(parts) > 0 {
		return headings(parts[0])
	}
	for _, line := range query.Items("PROJECTION COLUMNS") {
		lines = append(lines, line.Kind)
	}
	return lines
}

// position finds a name among headings. It is -1 in doubt, since names and types may both have spaces.
func position(headings []string, name string) int {
	fits := func(heading string) bool { return strings.HasPrefix(heading, name+" ") }
	at := slices.IndexFunc(headings, fits)
	if slices.ContainsFunc(headings, func(other string) bool { return fits(other) && other != headings[at] }) {
		return -1
	}
	return at
}
