package code

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
)

func depNames(d *asset.Draft) (names []string) {
	for _, dep := range d.Deps {
		names = append(names, dep.Name)
	}
	return names
}

func TestLanguageAndStage(t *testing.T) {
	for _, c := range []struct {
		name, text string
		language   asset.ShaderLanguage
		stage      asset.ShaderStage
	}{
		{"a.VERT", "", asset.GLSL, asset.VertexStage},
		{"a.tese.glsl", "", asset.GLSL, asset.TessEvaluationStage},
		{"a.ps.hlsl", "", asset.HLSL, asset.FragmentStage},
		{"ps.hlsli", "", asset.HLSL, asset.NoStage},
		{"a.glsl", "// #pragma shader_stage(vertex)\n#pragma shader_stage( compute )", asset.GLSL, asset.ComputeStage},
		{"a.frag.txt", "#version 300 es\r\n", asset.GLSL, asset.FragmentStage},
		{"a.cs", "#version 450\n", asset.GLSL, asset.ComputeStage},
	} {
		got := asset.ShaderType.Record(loadOne(t, c.name, c.text).Named(t, c.name))
		assert.Equal(t, asset.Shader{Language: c.language, Stage: c.stage, Code: 1}, *got, c.name)
	}
}

// commented includes "yes.h" on the lines that say so.
const commented = `// #include "no.h"
/* #include "no.h"
#include "no.h" */ #include "yes.h" // 3
// a comment that goes on \
#include "no.h"
printf("/*");
  #  include /* why not */ <.//yes.h> // 7
#if 0
#  ifdef A
#  else
#    include "no.h"
#  endif
#else
#include \
  "yes.h" // 14
#endif
#ifdef A
#include"yes.h" // 18
#endif
x = 1; /*
*/ #include "no.h"
/* #include "no.h"`

func TestCommentedOutIncludes(t *testing.T) {
	var lines []int
	for _, d := range directives([]byte(commented)) {
		if written, ok := d.path(); d.name == "include" {
			assert.True(t, ok)
			assert.Contains(t, written, "yes.h")
			lines = append(lines, d.line)
		}
	}
	assert.Equal(t, []int{3, 7, 14, 18}, lines)

	for size := range len(commented) {
		for _, d := range directives([]byte(commented[:size])) {
			assert.NotContains(t, d.argument, "no.h", "cut to %d bytes", size)
		}
	}
}

func TestWhereIncludesAreSought(t *testing.T) {
	files := tree{
		"fx/water/sea.frag":   "#include \"Waves.glsl\"\n#include \"..\\fog.glsl\"\n#include <lib/waves.glsl>\n#include \"/top.glsl\"\n#include \"waves.glsl\"",
		"fx/water/waves.glsl": `#include "deep.glsl"`,
		"fx/water/deep.glsl":  "", "fx/waves.glsl": "", "fx/fog.glsl": "", "fx/lib/waves.glsl": "", "top.glsl": "",
	}
	loaded := loadtest.Load(t, files.project(), "fx/water/sea.frag")
	assert.Len(t, loaded.Drafts, 1)
	assert.Equal(t, []string{"fx/water/waves.glsl", "fx/fog.glsl", "fx/lib/waves.glsl", "top.glsl"}, depNames(loaded.Drafts[0]))
}

func TestMissingIncludes(t *testing.T) {
	files := tree{"a.frag": "\r\n/*\r\n*/\r\n#include \"gone.glsl\"", "b.frag": `#include "b.h"`, "b.h": `#include "gone.h"`, "c.glsl": `#include "lib/c.glsl"`}
	refused(t, files, "a.frag", "a.frag:4: #include: gone.glsl does not exist under the project root")
	refused(t, files, "b.frag", "b.frag: b.h:1: #include: gone.h")
	refused(t, files, "c.glsl", "c.glsl:1: #include: lib/c.glsl: file does not exist")
	if warnings := loadOne(t, "a.hlsl", "\n#include CONFIG\n#include MORE").Warnings; assert.Len(t, warnings, 1) {
		assert.ErrorContains(t, warnings[0], `line 2 of a.hlsl includes "CONFIG"`)
	}
}

func TestHeadersBecomeParts(t *testing.T) {
	files := tree{"a.hlsl": `#include "lib/common.h"`, "lib/common.h": "#include \"b.hlsli\"\r\n", "lib/b.hlsli": ""}
	loaded := loadtest.Load(t, files.project(), "a.hlsl")
	assert.Equal(t, []string{"a.hlsl#include/lib/common.h", "lib/b.hlsli"}, depNames(loaded.Drafts[0]))
	header := loaded.Named(t, "a.hlsl#include/lib/common.h")
	assert.Equal(t, asset.HLSL, asset.ShaderType.Record(header).Language)
	assert.Equal(t, "#include \"b.hlsli\"\n", string(header.Parts[0]))
}

func TestAFaultIsReportedOnlyByTheShaderThatStoresItsFile(t *testing.T) {
	for _, fault := range []string{`#include "gone.h"`, "\x00", "\xe9", "#include MACRO"} {
		for _, pair := range [][2]string{{"a.glsl", "b.glsl"}, {"b.glsl", "a.glsl"}} { // whichever ranks higher
			project := tree{pair[0]: `#include "` + pair[1] + `"`, pair[1]: fault}.project()
			loaded := loadtest.Load(t, project, pair[0])
			assert.Empty(t, loaded.Warnings)
			assert.Equal(t, pair[1:], depNames(loaded.Drafts[0]))
			_, warnings, err := project.Load(pair[1])
			assert.True(t, err != nil || len(warnings) > 0, "%q", fault)
		}
	}
}

func TestOneShaderOfACycleStoresTheOthers(t *testing.T) {
	files := tree{
		"main.frag": `#include "a.glsl"`,
		"a.glsl":    "#include \"b.glsl\"\n#include \"a.glsl\"",
		"b.glsl":    "#include \"a.glsl\"\n#include \"leaf.glsl\"",
		"leaf.glsl": "",
	}
	for name, want := range map[string][]string{
		"main.frag": {"a.glsl"},
		"a.glsl":    {"a.glsl#include/b.glsl", "leaf.glsl"},
		"b.glsl":    {"a.glsl", "leaf.glsl"},
	} {
		assert.Equal(t, want, depNames(loadtest.Load(t, files.project(), name).Drafts[0]))
	}
}

// Whatever includes what, the assets have no cycle, and each shader leads to the text of all that it includes and no more.
func TestAnyWebOfIncludes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-f]\.(glsl|frag|h)`)
		all := rapid.SliceOfNDistinct(name, 1, 9, rapid.ID).Draw(t, "files")
		files, includes := tree{}, map[string][]string{}
		for _, file := range all {
			includes[file] = rapid.SliceOfN(rapid.SampledFrom(all), 0, 3).Draw(t, file)
			files[file] = "// " + file + "\n"
			for _, other := range includes[file] {
				files[file] += "#include <" + other + ">\n"
			}
		}
		shaders := slices.DeleteFunc(slices.Clone(all), func(file string) bool { return !isShader(file) })
		texts, deps := map[string]string{}, map[string][]string{}
		for _, file := range shaders {
			drafts, _, err := files.project().Load(file)
			require.NoError(t, err)
			for _, d := range drafts {
				texts[d.Name], deps[d.Name] = string(d.Parts[0]), depNames(d)
			}
		}
		for _, file := range shaders {
			require.NotContains(t, below(deps, file), file)
			want, got := map[string]bool{files[file]: true}, map[string]bool{texts[file]: true}
			for _, other := range below(includes, file) {
				want[files[other]] = true
			}
			for _, other := range below(deps, file) {
				got[texts[other]] = true
			}
			require.Equal(t, want, got)
		}
	})
}

// below returns all that one or more edges lead to.
func below(edges map[string][]string, from string) []string {
	found := slices.Clone(edges[from])
	for i := 0; i < len(found); i++ {
		for _, next := range edges[found[i]] {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found
}

func TestHeadersNestOnlySoDeep(t *testing.T) {
	files := tree{"a.glsl": `#include "1.h"`, "b.glsl": `#include "0.h"`, "256.h": ""}
	for i := range 256 {
		files[fmt.Sprint(i, ".h")] = fmt.Sprintf(`#include "%d.h"`, i+1)
	}
	assert.Len(t, loadtest.Load(t, files.project(), "a.glsl").Drafts, 257)
	refused(t, files, "b.glsl", "b.glsl: 255.h:1: #include: includes are nested more than 256 deep")
}

type countedReads struct {
	loaders.Files
	count int
}

func (c *countedReads) ReadFile(file string) ([]byte, error) {
	c.count++
	return c.Files.ReadFile(file)
}

func TestAShaderReadsFewOthers(t *testing.T) {
	const n = 500
	files := tree{"main.frag": `#include "0.glsl"`, fmt.Sprint(n, ".glsl"): ""}
	for i := range n {
		files[fmt.Sprint(i, ".glsl")] = fmt.Sprintf(`#include "%d.glsl"`, i+1)
	}
	reads := &countedReads{Files: files.project()}
	project := &loaders.Project{Files: reads}
	loadtest.Load(t, project, "main.frag")
	assert.Equal(t, 1, reads.count)
	for file := range files {
		loadtest.Load(t, project, file)
	}
	assert.Less(t, reads.count, 10*n)
}
