package main

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePrefix = "github.com/decant-etl/decant/"

// goSurface has the exported names of the packages that another module can import.
func goSurface(t *testing.T) (s surface) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName}, modulePrefix+"...")
	must(t, err)
	var paths []string
	for _, p := range all {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			paths = append(paths, p.PkgPath)
		}
	}
	public, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, paths...)
	must(t, err)
	if packages.PrintErrors(public) > 0 {
		t.Fatal("the packages do not compile")
	}
	for _, p := range public {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				s.addObject(shortPath(p.Types)+"."+name, object)
			}
		}
	}
	return s
}

func (s *surface) addObject(name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		s.promise(name, "const", spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		s.promise(name, "var", spell(object.Type()))
	case *types.Func:
		s.promise(name, spell(object.Type()))
	case *types.TypeName:
		s.addType(name, object.Type())
	}
}

func (s *surface) addType(name string, named types.Type) {
	switch shape := named.Underlying().(type) {
	case *types.Struct:
		s.promise(name, "struct")
		if types.Comparable(named) {
			s.promise(name, "comparable")
		}
		for field := range shape.Fields() {
			if field.Exported() {
				s.promise(name+"."+field.Name(), "field", spell(field.Type()))
			}
		}
	case *types.Interface:
		s.promise(name, "interface")
		for method := range shape.Methods() {
			s.demand(name, "the method", method.Name()) // of whoever implements it
		}
	default:
		s.promise(name, "type", spell(shape))
	}
	for receiver, of := range map[string]types.Type{name: named, "*" + name: types.NewPointer(named)} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				s.promise(receiver+"."+method.Obj().Name(), spell(method.Type()))
			}
		}
	}
}

// spell writes a type without the names of parameters, which no caller depends on.
func spell(of types.Type) string {
	signature, ok := of.(*types.Signature)
	if !ok {
		return types.TypeString(of, shortPath)
	}
	list := func(tuple *types.Tuple) string {
		var spelt []string
		for v := range tuple.Variables() {
			spelt = append(spelt, spell(v.Type()))
		}
		return strings.Join(spelt, ", ")
	}
	parameters := list(signature.Params())
	if signature.Variadic() {
		parameters += "..."
	}
	return fmt.Sprintf("func(%s) (%s)", parameters, list(signature.Results()))
}

func shortPath(p *types.Package) string { return strings.TrimPrefix(p.Path(), modulePrefix) }
