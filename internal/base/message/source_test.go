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

// helper is a function that takes a code at some place, and perhaps the message's arguments after it.
type helper struct {
	place   int
	hasArgs bool
}

// uses finds the calls of this package's constructors, and of the helpers that pass a code on to them.
func uses() (found []use) {
	// The keys are "package.Func", or "folder name" within a package, or the bare name of an exported method.
	helpers := map[string]helper{"message.New": {0, true}, "message.Error": {0, true}, "message.Text": {0, true}}
	for file, tree := range source() {
		declare := func(name string, method bool, signature *ast.FuncType) {
			place := 0
			for _, field := range signature.Params.List {
				if types.ExprString(field.Type) == "message.Code" {
					h := helper{place, place == signature.Params.NumFields()-2 && variadic(signature)}
					helpers[path.Dir(file)+" "+name], helpers[tree.Name.Name+"."+name] = h, h
					if method && ast.IsExported(name) {
						helpers[name] = h
					}
				}
				place += max(1, len(field.Names))
			}
		}
		for node := range ast.Preorder(tree) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				declare(node.Name.Name, node.Recv != nil, node.Type)
			case *ast.AssignStmt:
				if f, ok := node.Rhs[0].(*ast.FuncLit); ok {
					declare(types.ExprString(node.Lhs[0]), false, f.Type)
				}
			}
		}
	}
	for file, tree := range source() {
		for node := range ast.Preorder(tree) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			name := types.ExprString(call.Fun)
			h, ok := helpers[name]
			if !ok {
				// A method is known by its name alone, which another type may have too.
				name = name[strings.LastIndex(name, ".")+1:]
				if h, ok = helpers[path.Dir(file)+" "+name]; !ok {
					h, ok = helpers[name]
				}
				ok = ok && h.place < len(call.Args) && literal(call.Args[h.place]) != ""
			}
			if !ok || h.hasArgs && call.Ellipsis.IsValid() {
				continue
			}
			u := use{at: positions.Position(call.Pos()), code: call.Args[h.place]}
			if h.hasArgs {
				u.args = call.Args[h.place+1:]
			}
			// A bare code that is passed on was checked where it came in.
			if _, passedOn := u.code.(*ast.Ident); !passedOn || len(u.args) > 0 {
				found = append(found, u)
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
