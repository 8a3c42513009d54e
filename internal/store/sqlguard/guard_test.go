package sqlguard

import (
	"errors"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/message"
)

func checkTree(tree string, server Server) error {
	return Check("", strings.Split("SelectWithUnionQuery (children 1)\n"+tree, "\n"), server)
}

func TestWhatALaterClickHouseAddsIsRefused(t *testing.T) {
	later := Server{Functions: func() ([]string, error) { return []string{"toFile", "arrayFetch"}, nil }}
	for tree, want := range map[string]message.Code{
		" PipeOperator":       "sql.syntax",
		" Function toFile":    "sql.function",
		" Function TOFILE":    "sql.function",
		" Function unlisted":  "name.unknown",
		" Function sumToFile": "name.unknown",
		" Function lengthIf":  "name.unknown",
		" TableExpression (children 1)\n  Function numbers_remote":                                             "sql.table_function",
		" Function arrayMap (children 1)\n  ExpressionList (children 2)\n   Identifier toFile\n   Literal 'a'": "sql.function",
	} {
		if err := checkTree(tree, later); message.CodeOf(err) != want {
			t.Errorf("%q: got %v, want %s", tree, err, want)
		}
	}
}

func TestAServerThatCannotAnswerAllowsNothing(t *testing.T) {
	lost := errors.New("connection lost")
	fails := func() ([]string, error) { return nil, lost }
	for _, tree := range []string{" Function f (alias f)", " Identifier a.b"} {
		if err := checkTree(tree, Server{Databases: fails, Functions: fails}); !errors.Is(err, lost) {
			t.Errorf("%q: got %v", tree, err)
		}
	}
}

func TestATreeWhoseCountsDisagreeIsRefused(t *testing.T) {
	for _, tree := range []string{"", " Literal 1\n Literal 2", "  Literal 1", " ExpressionList (children 2)\n  Literal 1", " Literal 1\nLiteral 2"} {
		if err := checkTree(tree, Server{}); message.CodeOf(err) != "sql.line_break_in_name" {
			t.Errorf("%q: got %v", tree, err)
		}
	}
}
