package doctest

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/compiled"
)

// A library is the compiled packages that a page may use.
type library struct {
	*compiled.Packages
	given string
}

// standard is what fragments use of the standard library.
var standard = []string{"context", "errors", "fmt", "io", "log", "os", "runtime", "testing", "time"}

// loadLibrary compiles the public packages, and others, with the given build tags.
func loadLibrary(t *testing.T, tags string, others ...string) *library {
	return &library{compiled.Load(t, tags, slices.Concat(standard, others)...), readFile(t, "testdata/given.go")}
}

var (
	wholeFile    = regexp.MustCompile(`(?m)^package \w+$`)
	declarations = regexp.MustCompile(`(?m)^func \w`)
	qualifier    = regexp.MustCompile(`\b([a-z]\w*)\.[A-Z]`)
	unused       = regexp.MustCompile(`declared and not used|imported and not used`)
)

// compile returns the errors of a block of Go, with their places in its page.
func (l *library) compile(b block) error {
	code := "\n//line " + b.place + "\n" + b.code
	whole := wholeFile.MatchString(b.code)
	sources := []string{code}
	if !whole {
		if !declarations.MatchString(b.code) {
			code = "func _() error {" + code + "return nil\n}"
		}
		sources = []string{l.withImports(code), l.withImports(wholeFile.ReplaceAllString(l.given, ""))}
	}
	var files []*ast.File
	for _, source := range sources {
		file, err := parser.ParseFile(l.Files, "", source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	var errs []error
	config := types.Config{Importer: l.Importer, Error: func(err error) {
		if whole || !unused.MatchString(err.Error()) {
			errs = append(errs, err)
		}
	}}
	_, _ = config.Check("manual", l.Files, files, nil) // its error is among errs
	return errors.Join(errs...)
}

func (l *library) withImports(code string) string {
	head := "package manual\n"
	for _, match := range qualifier.FindAllStringSubmatch(code, -1) {
		if path := l.Paths[match[1]]; path != "" && !strings.Contains(head, `"`+path+`"`) {
			head += `import "` + path + "\"\n"
		}
	}
	return head + code
}

// lacks reports whether a dotted name starts with one of the library's packages or
// types, and then goes on to something that this does not have.
func (l *library) lacks(t *testing.T, dotted string) bool {
	known := false
	for name, path := range l.Paths {
		pkg, err := l.Import(path)
		require.NoError(t, err)
		rest, qualified := strings.CutPrefix(dotted, name+".")
		steps := strings.Split(rest, ".")
		object := pkg.Scope().Lookup(steps[0])
		if _, isType := object.(*types.TypeName); !qualified && (!isType || !object.Exported()) {
			continue
		}
		known = true
		for _, step := range steps[1:] {
			if object != nil {
				object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg, step)
			}
		}
		if object != nil {
			return false
		}
	}
	return known
}
