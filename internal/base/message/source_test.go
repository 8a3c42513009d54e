package message

import (
	"go/ast"
	goparser "go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

const root = "../../.."

var positions = token.NewFileSet()

// source has the syntax trees of the product, without its tests, by their paths in the repository.
var source = sync.OnceValue(func() map[string]*ast.File {
	trees := map[string]*ast.File{}
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file != root && entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir
		case strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go"):
			trees[strings.TrimPrefix(file, root+"/")], err = goparser.ParseFile(positions, file, nil, goparser.SkipObjectResolution)
		}
		return err
	})
	return must(trees, err)
})

// use is a call that names a message.
type use struct {
	at   token.Position
	code ast.Expr
	args []ast.Expr
}

// uses finds the calls of this package's constructors, and of the helpers that pass a code on to them.
func uses() (found []use) {
	// The place of the code among the arguments, by "package.Func", or by "folder name" within a package.
	places := map[string]int{"message.New": 0, "message.Error": 0, "message.Text": 0}
	for file, tree := range source() {
		declare := func(name string, signature *ast.FuncType) {
			place := 0
			for _, field := range signature.Params.List {
				if types.ExprString(field.Type) == "message.Code" && place == signature.Params.NumFields()-2 && variadic(signature) {
					places[path.Dir(file)+" "+name], places[tree.Name.Name+"."+name] = place, place
				}
				place += max(1, len(field.Names))
			}
		}
		for node := range ast.Preorder(tree) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				declare(node.Name.Name, node.Type)
			case *ast.AssignStmt:
				if f, ok := node.Rhs[0].(*ast.FuncLit); ok {
					declare(types.ExprString(node.Lhs[0]), f.Type)
				}
			}
		}
	}
	for file, tree := range source() {
		for node := range ast.Preorder(tree) {
			call, ok := node.(*ast.CallExpr)
			if !ok || call.Ellipsis.IsValid() {
				continue
			}
			name := types.ExprString(call.Fun)
			place, ok := places[name]
			if !ok {
				// A method is known by its name alone, which another type may have too.
				place, ok = places[path.Dir(file)+" "+name[strings.LastIndex(name, ".")+1:]]
				ok = ok && place < len(call.Args) && literal(call.Args[place]) != ""
			}
			if ok {
				found = append(found, use{positions.Position(call.Pos()), call.Args[place], call.Args[place+1:]})
			}
		}
	}
	return found
}

func variadic(signature *ast.FuncType) bool {
	_, ok := signature.Params.List[len(signature.Params.List)-1].Type.(*ast.Ellipsis)
	return ok
}

// literal is the value of a string literal, and empty for any other node.
func literal(node ast.Node) string {
	if l, ok := node.(*ast.BasicLit); ok && l.Kind == token.STRING {
		return must(strconv.Unquote(l.Value))
	}
	return ""
}
