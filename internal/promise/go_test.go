package promise

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/compiled"
)

func TestGo(t *testing.T) {
	packages := compiled.Load(t, "")
	var all facts
	for _, path := range packages.Public {
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		all = append(all, goFacts(pkg)...)
	}
	for _, fact := range all {
		assert.NotContains(t, fact, "internal/", "a program cannot name that type")
	}
	keep(t, "go.txt", all)
}

// A goLister lists what a package exports, in the manner of the Go project's api files.
type goLister struct {
	facts
	pkg *types.Package
}

func goFacts(pkg *types.Package) facts {
	l := &goLister{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			l.note("const %s %s", name, l.spell(object.Type()))
			if tunable := strings.HasPrefix(name, "Default") && object.Val().Kind() == constant.Int; !tunable && !mayRise[name] {
				l.note("const %s = %s", name, object.Val().ExactString())
			}
		case *types.Var:
			l.note("var %s %s", name, l.spell(object.Type()))
		case *types.Func:
			l.note("func %s%s%s", name, l.parameters(object.Signature().TypeParams()), l.signature(object.Signature()))
		case *types.TypeName:
			l.declared(object)
		}
	}
	return l.facts
}

// mayRise has the constants that count something which later releases add to.
var mayRise = map[string]bool{"FormatVersion": true, "SniffLength": true, "TextureSlots": true}

func shortPath(p *types.Package) string { return strings.TrimPrefix(p.Path(), compiled.Module+"/") }

func (l *goLister) note(format string, args ...any) { l.add(shortPath(l.pkg)+": "+format, args...) }

// spell leaves out the names of a function's parameters, on which no program depends.
func (l *goLister) spell(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		return "func" + l.signature(s)
	}
	return types.TypeString(t, func(p *types.Package) string {
		if p == l.pkg {
			return ""
		}
		return shortPath(p)
	})
}

func (l *goLister) signature(s *types.Signature) string {
	list := func(tuple *types.Tuple) (spelled []string) {
		for v := range tuple.Variables() {
			spelled = append(spelled, l.spell(v.Type()))
		}
		return spelled
	}
	in, out := list(s.Params()), list(s.Results())
	if s.Variadic() {
		in[len(in)-1] = "..." + in[len(in)-1][len("[]"):]
	}
	return strings.TrimSuffix("("+strings.Join(in, ", ")+") ("+strings.Join(out, ", ")+")", " ()")
}

func (l *goLister) parameters(list *types.TypeParamList) (spelled string) {
	for p := range list.TypeParams() {
		spelled += "[" + p.Obj().Name() + " " + l.spell(p.Constraint()) + "]"
	}
	return spelled
}

func (l *goLister) declared(object *types.TypeName) {
	name := object.Name()
	named, defined := object.Type().(*types.Named)
	if !defined {
		l.note("type %s = %s", name, l.spell(types.Unalias(object.Type())))
		return
	}
	head := "type " + name + l.parameters(named.TypeParams())
	switch u := named.Underlying().(type) {
	case *types.Struct:
		l.note("%s struct", head)
		if types.Comparable(named) && isValue(named, u) {
			l.note("type %s is comparable", name)
		}
		l.fields(name, u)
	case *types.Interface: // in one line, since a further method breaks what implements it
		var methods []string
		for m := range u.Methods() {
			methods = append(methods, m.Name()+l.signature(m.Signature()))
		}
		l.note("%s interface { %s }", head, strings.Join(methods, "; "))
		return
	default:
		l.note("%s %s", head, l.spell(u))
	}
	for receiver, t := range map[string]types.Type{name: named, "*" + name: types.NewPointer(named)} {
		for m := range types.NewMethodSet(t).Methods() {
			if f := m.Obj().(*types.Func); f.Exported() && (t == named || types.NewMethodSet(named).Lookup(nil, f.Name()) == nil) {
				l.note("method (%s) %s%s", receiver, f.Name(), l.signature(f.Signature()))
			}
		}
	}
}

// isValue reports whether programs hold a struct by value: it shows a field, or has methods on its value.
func isValue(named *types.Named, s *types.Struct) bool {
	return slices.ContainsFunc(slices.Collect(s.Fields()), (*types.Var).Exported) || types.NewMethodSet(named).Len() > 0
}

func (l *goLister) fields(owner string, s *types.Struct) {
	for i := range s.NumFields() {
		f := s.Field(i)
		if f.Exported() {
			l.note("field %s.%s %s", owner, f.Name(), strings.TrimSpace(l.spell(f.Type())+" "+s.Tag(i)))
		}
		if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() {
			l.fields(owner, inner)
		}
	}
}

func TestGoFactsTellBreaksFromAdditions(t *testing.T) {
	const source = `package p
		const Most = 4
		var Fallback int
		type Kind uint8
		type Base struct{ Self int }
		type Options struct { Base; Size int64; hidden bool }
		type Device interface{ Begin() error }
		func (o Options) Check(deep bool) error { return nil }
		func Open[T any](o Options, paths ...string) *T { return nil }`
	judge(t, source, func(source string) facts {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", source, 0)
		require.NoError(t, err)
		pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
		require.NoError(t, err)
		return goFacts(pkg)
	}, []change{
		{"Most = 4", "Most = 5", true},
		{"Fallback int", "fallback int", true},
		{"Kind uint8", "Kind int", true},
		{"Size int64", "Size int", true},
		{"Base; Size", "Base Base; Size", true},
		{"hidden bool", "hidden []bool", true},
		{"Begin() error", "Begin() error; End()", true},
		{"(o Options) Check", "(o *Options) Check", true},
		{"deep bool", "deep, wide bool", true},
		{"...string", "[]string", true},
		{"T any", "T comparable", true},
		{"deep bool", "thorough bool", false},
		{"hidden bool", "Shown int", false},
		{"var Fallback", "func Close() {}\nvar Fallback", false},
	})
}
