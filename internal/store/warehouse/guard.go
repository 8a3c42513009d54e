package warehouse

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Refusal is SQL that users may not run.
type Refusal string

func (r Refusal) Error() string { return string(r) }

var (
	// reaching are the functions that open files, the network, or a table that is named in text.
	// No grant or setting stops file() in the embedded engine.
	reaching = regexp.MustCompile(`^(?i:file|catboost\w*|dict(get|has|isin)\w*|joinget\w*|hascolumnintable|` +
		`getserversetting|getmacro|getclienthttpheader|showcertificate|addressto\w+|(?-i:ai[A-Z]\w*))$`)
	// generators are the table functions that only make rows up.
	generators = []string{"numbers", "numbers_mt", "zeros", "values", "generate_series", "generateseries", "null"}
	statements = []string{"SelectWithUnionQuery", "DescribeQuery", "ShowTables"}
	// higherOrder functions take another function, which may be given by its bare name.
	higherOrder = regexp.MustCompile(`^(?i:array|map)`)
)

// Guard refuses a query unless it only reads the published views. It judges ClickHouse's own
// syntax tree, so no spelling gets past it.
func (c *Client) Guard(ctx context.Context, query string) error {
	tree, err := c.Strings(With(ctx, Settings{"readonly": "1"}), "EXPLAIN AST "+query)
	if err != nil {
		return err
	}
	if len(tree) == 0 || !slices.Contains(statements, strings.Fields(tree[0])[0]) {
		return Refusal("only SELECT is allowed: nothing can be changed through SQL")
	}
	foreign, err := c.foreignDatabases(ctx, tree)
	if err != nil {
		return err
	}
	for i := range tree {
		kind, name := node(tree, i)
		parent, _ := node(tree, i-1)
		caller, callee := node(tree, i-2)
		database, _, qualified := strings.Cut(name, ".")
		switch {
		case kind == "Function" && parent == "TableExpression" && !slices.Contains(generators, strings.ToLower(name)):
			return Refusal(fmt.Sprintf("the table function %s() is not allowed: only published feeds and dictionaries can be read", name))
		case kind == "Function" && (reaching.MatchString(name) || tableFunctions.MatchString(name)),
			kind == "Identifier" && caller == "Function" && higherOrder.MatchString(callee) && reaching.MatchString(name):
			return Refusal(fmt.Sprintf("the function %s() is not allowed: it reaches outside the published rows", name))
		case strings.HasPrefix(tree[i], " Literal"):
			return Refusal("INTO OUTFILE is not allowed; send the command's output to a file")
		case kind == "ColumnsApplyTransformer":
			return Refusal("APPLY is not allowed; write the function for each column")
		case kind == "TableIdentifier" && qualified && database != c.Published,
			kind == "Identifier" && slices.Contains(foreign, database) && (qualified || parent == "ShowTables"):
			return Refusal(fmt.Sprintf("%s is not allowed: only published feeds and dictionaries can be read", name))
		}
	}
	return nil
}

// tableFunctions can also stand on the right of IN, where the tree shows them as plain functions.
var tableFunctions = regexp.MustCompile(`^(?i:url|s3|gcs|oss|cosn|remote|remotesecure|cluster|clusterallreplicas|merge|mergetree\w+|` +
	`mysql|postgresql|sqlite|mongodb|redis|odbc|jdbc|hdfs|hive|azureblobstorage|executable|dictionary|loop|filesystem|arrowflight|` +
	`(file|url|s3|hdfs|azureblobstorage)cluster|iceberg(s3|local|azure|hdfs)?|deltalake\w*|hudi\w*|paimon\w*|python)$`)

// node splits a line of the tree, such as "Function plus (children 1)".
func node(tree []string, i int) (kind, name string) {
	if i < 0 {
		return "", ""
	}
	kind, name, _ = strings.Cut(strings.TrimSpace(tree[i]), " ")
	name, _, _ = strings.Cut(name, " (")
	return kind, name
}

// foreignDatabases lists the other databases, if the tree has a name that could point into one.
func (c *Client) foreignDatabases(ctx context.Context, tree []string) ([]string, error) {
	for i := range tree {
		if kind, name := node(tree, i); kind == "ShowTables" || kind == "Identifier" && strings.Contains(name, ".") {
			return c.Strings(ctx, "SELECT name FROM system.databases WHERE name != "+Text(c.Published))
		}
	}
	return nil, nil
}
