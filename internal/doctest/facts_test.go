package doctest

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

// cell returns the second cell of the row of a page's table that has the given first.
func cell(t *testing.T, page, first string) string {
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(first) + ` \| (.*?) \|`).FindStringSubmatch(readFile(t, filepath.Join(root, page)))
	require.NotNil(t, row, "%s has no row for %s", page, first)
	return row[1]
}

func TestTheLimitsAreTheDefaults(t *testing.T) {
	for field := range reflect.TypeFor[asset.Limits]().Fields() {
		stated, err := strconv.ParseInt(strings.ReplaceAll(cell(t, "docs/limits.md", "`"+field.Name+"`"), ",", ""), 10, 64)
		require.NoError(t, err)
		check := reflect.ValueOf(asset.Limits{}).MethodByName("Check" + field.Name).Interface().(func(int64) error)
		refusal, _ := errors.AsType[*asset.LimitError](check(stated + 1))
		assert.Equal(t, &asset.LimitError{Limit: field.Name, Got: stated + 1, Most: stated}, refusal)
	}
}

func TestTheCallsThatAreSafeAtAnyTimeAreThoseSoMarked(t *testing.T) {
	var stated, marked []string
	for _, match := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(cell(t, "docs/goroutines.md", "At any time"), -1) {
		stated = append(stated, match[1])
	}
	paths, err := filepath.Glob(filepath.Join(root, "db/*.go"))
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if ok && f.Name.IsExported() && f.Recv != nil && types.ExprString(f.Recv.List[0].Type) == "*DB" &&
				strings.Contains(strings.Join(strings.Fields(f.Doc.Text()), " "), "safe at any time") {
				marked = append(marked, f.Name.Name)
			}
		}
	}
	assert.ElementsMatch(t, marked, stated, "the comments in package db, and docs/goroutines.md")
}
