package doctest

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A block of lisp holds one or more files, each of which starts with a form in the first column.
var fileStart = regexp.MustCompile(`(?m)^\(([a-z-]*)`)

func parseTexts(t *testing.T, code string) (errs error) {
	starts := fileStart.FindAllStringSubmatchIndex(code, -1)
	if starts == nil {
		return errors.New("a block of lisp must show whole files")
	}
	for i, start := range starts {
		end := len(code)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		errs = errors.Join(errs, parseText(t, code[start[2]:start[3]], []byte(code[start[0]:end])))
	}
	return errs
}

func parseText(t *testing.T, keyword string, data []byte) (err error) {
	switch keyword {
	case "profile":
		_, err = profile.Parse("text", data)
	case "project":
		err = parseSidecar(t, "quarry.project", data)
	case "meta":
		err = parseSidecar(t, "source.txt.meta", data)
	default:
		_, err = text.Read(asset.Named("text"), data, anyProject{}, asset.Limits{})
	}
	return err
}

// parseSidecar has a build read it, and returns only an error of syntax, since what it names is not there.
func parseSidecar(t *testing.T, name string, data []byte) error {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "source.txt"), nil, 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o666))
	_, err := cook.Check(t.Context(), []string{folder}, cook.Options{})
	if syntax, ok := errors.AsType[*sexpr.Error](err); ok {
		return syntax
	}
	return nil
}

// anyProject has every file that a text refers to, and a material in each.
type anyProject struct{}

func (anyProject) Refer(name string) (asset.Dep, error) { return asset.Named(name), nil }
func (anyProject) ReadFile(asset.Dep) ([]byte, error)   { return nil, errors.ErrUnsupported }
func (anyProject) Draft(dep asset.Dep) (*asset.Draft, error) {
	return asset.MaterialType.Draft(asset.DefaultMaterial()).As(dep), nil
}

func TestTextsParse(t *testing.T) {
	for _, b := range blocksIn(t, "lisp") {
		assert.NoError(t, parseTexts(t, b.code), b.place)
	}
}

func TestMistakesInTextsAreCaught(t *testing.T) {
	for keyword := range strings.FieldsSeq("scene material animgraph profile project meta") {
		assert.ErrorContains(t, parseTexts(t, "(scene)\n("+keyword+" (wobble 1))"), "wobble", keyword)
	}
}
