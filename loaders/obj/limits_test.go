package obj_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/modeltest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders/obj"
)

var format = modeltest.Format{Loader: obj.Loader, File: "a.obj"}

// numbered repeats a text n times, with its number in place of each @.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "@", fmt.Sprint(i)))
	}
	return all.String()
}

func TestLimitsStopTheParserEarly(t *testing.T) {
	for limit, c := range map[string]struct {
		text   string
		limits asset.Limits
	}{
		"Nodes": {numbered(20_000, "g @\nf 1 2 3\n"), asset.Limits{Nodes: 19_000}},
		"Bytes": {strings.Repeat("f"+strings.Repeat(" 1", 100)+"\n", 1000), asset.Limits{Bytes: 1 << 20}},
	} {
		p := loadtest.Files{"a.obj": []byte(triangle + c.text)}.Project(obj.Loader)
		p.Limits = c.limits
		var err error
		assert.Less(t, testenv.Allocated(func() { _, _, err = p.Load("a.obj") }), int64(2*len(c.text)), limit)
		assert.ErrorContains(t, err, "exceeds the "+limit+" limit")
	}
}

func TestObjectsAndGroupsAreCountedHoweverTheyAreWritten(t *testing.T) {
	const six, none = "o a\r\n \tG\tb\rg\r\r\n\u00a0O c\n\f\n o\\\n d\ng\u00a0e\n", "ogre\n# o\nusemtl o\n\n \n"
	p := loadtest.Files{"a.obj": []byte(six + none + triangle + " ")}.Project(obj.Loader)
	p.Limits.Nodes = 6
	_, _, err := p.Load("a.obj")
	assert.NoError(t, err)
	p.Limits.Nodes = 5
	_, _, err = p.Load("a.obj")
	assert.ErrorContains(t, err, "6 exceeds the Nodes limit")
}

func TestANameThatEveryMeshRepeatsIsCharged(t *testing.T) {
	text := triangle + "usemtl " + strings.Repeat("m", 20_000) + "\n" + numbered(3000, "g @\np 1\n")
	assert.ErrorContains(t, format.Stopped(t, []byte(text), nil), "expands too far")
}

func TestLibrariesCostInProportion(t *testing.T) {
	for name, model := range map[string]func(n int) (text, library string){
		"faults":            func(n int) (_, _ string) { return "usemtl a\np 1\n", "newmtl a\n" + numbered(n, "Kd x\n") },
		"missing libraries": func(n int) (_, _ string) { return "usemtl a\np 1\n" + numbered(n, "mtllib @.mtl\n"), "" },
		"a binary library": func(n int) (_, _ string) {
			return "usemtl a\np 1\n" + numbered(n, "mtllib @/a.mtl\n"), numbered(10*n, "a\x00\x00b")
		},
		"spellings of one material": func(n int) (text, _ string) {
			for i := range n {
				text += "usemtl " + strings.NewReplacer("0", "a", "1", "A").Replace(fmt.Sprintf("%012b", i)) + "\np 1\n"
			}
			return text, "newmtl aaaaaaaaaaaa\n" + numbered(n, "Kd 1\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			format.Linear(t, 100, func(n int) ([]byte, loadtest.Files) {
				text, library := model(n)
				return []byte(triangle + text), loadtest.Files{"a.mtl": []byte(library)}
			})
		})
	}
}
