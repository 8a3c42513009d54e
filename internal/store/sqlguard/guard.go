// Package sqlguard decides whether users' SQL only reads the published views. It allows what it knows in ClickHouse's
// own syntax tree, and refuses all else. Grants cannot do this: none stops file() in the embedded engine.
package sqlguard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Refusal is SQL that users may not run.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

func refuse(code message.Code, args ...any) error { return Refusal{message.Error(code, args...)} }

// Server is where a query is to run. Its lists are asked for only when a name leaves a doubt.
type Server struct {
	// Published is the one database that may be read.
	Published string
	// Functions include table functions and those that an administrator has made.
	Databases, Functions func() ([]string, error)
}

// plainKinds are the nodes that do nothing but what their children show.
var plainKinds = strings.Fields(`SelectWithUnionQuery SelectIntersectExceptQuery SelectQuery Subquery WithElement ExpressionList Literal
	TablesInSelectQuery TablesInSelectQueryElement TableExpression TableJoin ArrayJoin SampleRatio
	OrderByElement InterpolateElement WindowDefinition WindowListElement
	Asterisk QualifiedAsterisk ColumnsRegexpMatcher ColumnsListMatcher QualifiedColumnsRegexpMatcher QualifiedColumnsListMatcher
	ColumnsTransformerList ColumnsExceptTransformer ColumnsReplaceTransformer ColumnsReplaceTransformer::Replacement`)

// showTables is matched against the text, since the tree hides a WHERE, and looks the same for SHOW CLUSTERS and others.
var showTables = regexp.MustCompile(`^(?i)\s*SHOW\s+TABLES(?:\s+FROM\s+(\w+))?(?:(?:\s+NOT)?\s+I?LIKE\s+'[^'\\]*')?[\s;]*$`)

// Check judges a query by the lines that EXPLAIN AST gives for it. It returns a [Refusal], or an error of the server's lists.
func Check(query string, tree []string, server Server) error {
	root, ok := parse(tree)
	if !ok {
		return refuse("sql.line_break_in_name")
	}
	g := guard{server, root}
	switch root.kind {
	case "SelectWithUnionQuery", "DescribeQuery":
		if slices.ContainsFunc(root.children, func(n *node) bool { return n.kind == "Literal" }) {
			return refuse("sql.outfile")
		}
		return g.checkChildren(root)
	case "ShowTables":
		if found := showTables.FindStringSubmatch(query); found != nil && (found[1] == "" || found[1] == server.Published) {
			return nil
		}
		return refuse("sql.show")
	}
	return refuse("sql.only_select")
}

type guard struct {
	server Server
	root   *node
}

func (g guard) checkChildren(parent *node) error {
	for _, n := range parent.children {
		if err := g.check(n, parent); err != nil {
			return err
		}
		if err := g.checkChildren(n); err != nil {
			return err
		}
	}
	return nil
}

func (g guard) check(n, parent *node) error {
	switch {
	case slices.Contains(plainKinds, n.kind):
		return nil
	case n.kind == "TableIdentifier":
		if strings.Contains(strings.TrimPrefix(n.name, g.server.Published+"."), ".") {
			return refuse("sql.table", "name", n.name)
		}
		return g.checkNotRejects(n.name)
	case n.kind == "Identifier":
		return cmp.Or(g.checkNotRejects(n.name), g.checkIdentifier(n.name))
	case n.kind == "Function" && parent.kind == "TableExpression":
		return checkTableFunction(n)
	case n.kind == "Function":
		return g.checkCall(n)
	case n.kind == "ColumnsApplyTransformer": // the tree hides its function
		return refuse("sql.apply")
	case n.kind == "Set": // some settings hold SQL, and a subquery's get past readonly
		return refuse("sql.settings")
	}
	return refuse("sql.syntax", "kind", n.kind)
}

// checkNotRejects leaves the views of rejects to outside tools. In Decant, a look at rejects is audited, and a new mask holds at once.
func (g guard) checkNotRejects(name string) error {
	if feed, is := strings.CutPrefix(strings.TrimPrefix(name, g.server.Published+"."), project.RejectsViewPrefix); is {
		return refuse("sql.rejects", "name", name, "feed", feed)
	}
	return nil
}

// checkIdentifier refuses a name in another database. On the right of IN, the tree shows a table as it shows a column.
func (g guard) checkIdentifier(name string) error {
	if !strings.Contains(name, ".") {
		return nil
	}
	databases, err := g.server.Databases()
	if slices.ContainsFunc(databases, func(d string) bool { return d != g.server.Published && strings.HasPrefix(name, d+".") }) {
		return refuse("sql.table", "name", name)
	}
	return err
}

func (g guard) checkCall(call *node) error {
	if arguments := call.arguments(); isHigherOrder(call.name) && len(arguments) > 1 && arguments[0].kind == "Identifier" {
		return g.checkFunction(arguments[0].name)
	}
	return g.checkFunction(call.name)
}

// checkFunction allows a listed function, and a name that the query defines, as for a lambda, unless the server has it too.
func (g guard) checkFunction(name string) error {
	if isListed(name) {
		return nil
	}
	functions, err := g.server.Functions()
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(functions, func(f string) bool { return strings.EqualFold(f, name) }):
		return refuse("sql.function", "name", name)
	case g.root.defines(name):
		return nil
	}
	if _, near := project.Nearest(name, listed()); !near {
		return refuse("sql.function_unknown", "name", name)
	}
	return Refusal{project.UnknownName("noun.function", name, listed())}
}

// plainColumns matches the literal that declares columns by names and types alone. ClickHouse would compute a DEFAULT or an ALIAS in it.
var plainColumns = sync.OnceValue(func() *regexp.Regexp {
	const space = `(?:\s|\\[nt])` // as the tree escapes it
	const parameter = `[\w,=-]|` + space + `|\\'[^'\\]*\\'`
	parameters := parameter
	for range 4 {
		parameters = parameter + `|\((?:` + parameters + `)*\)`
	}
	column := space + `*(?:[\pL\pN_]+|\x60[^\x60\\]+\x60)(?:\s+\w+(?:\((?:` + parameters + `)*\))?)?` + space + `*`
	return regexp.MustCompile(`^'` + column + `(?:,` + column + `)*'$`)
})

func checkTableFunction(call *node) error {
	if !isGenerator(call.name) {
		return refuse("sql.table_function", "name", call.name)
	}
	arguments := call.arguments()
	if len(arguments) == 0 || !strings.EqualFold(call.name, "values") && !strings.EqualFold(call.name, "null") {
		return nil
	}
	switch first := arguments[0]; {
	case first.kind == "Function" && first.name == "tuple",
		first.kind == "Literal" && (!strings.HasPrefix(first.name, "'") || plainColumns().MatchString(first.name)) && first.alias == "":
		return nil
	}
	return refuse("sql.columns", "name", call.name)
}
