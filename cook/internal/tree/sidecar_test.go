package tree

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/sexpr"
)

func treeOf(files map[string]string) *Tree {
	disk := fstest.MapFS{}
	for name, text := range files {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return (&Tree{Finder: &finder.Finder{}, top: noSidecar}).View(disk)
}

// FuzzSidecar reads a text as a file's sidecar, a folder's and the project file.
func FuzzSidecar(f *testing.F) {
	f.Add(`(meta (id "0b9e7d52-3c1a-4f6e-9a77-5d2c8e41f0aa") (mesh (levels 1) (compact) (optimize false)))`)
	f.Add("; é\r\n(part \"texture/é\" (texture (compression none) (mips false) (format bc7))) (remap \"Wood\" \"a.material\")\r(remap #\"\\x1b\" \"b\")")
	f.Add(`(texture (max-side 2048) (color-space srgb) (normal-map) (alpha-cutoff .5)) (compression lz4)`)
	f.Add(`(project (ignore "*.psd" "drafts/" "/notes.txt" "art/**/[a-z]?") (part "mesh/A" (mesh (levels 2))))`)
	f.Add("\xff\xfe(\x00m\x00e\x00t\x00a\x00)\x00")
	f.Add("fileFormatVersion: 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		for name, syntax := range map[string]syntax{"art/a.glb.meta": fileSyntax, "art.meta": folderSyntax, ProjectFile: projectSyntax} {
			project := treeOf(map[string]string{name: text})
			s, err := project.sidecar(name, syntax)
			if err != nil {
				var placed *sexpr.Error
				require.ErrorAs(t, err, &placed)
				require.True(t, placed.File == name && placed.Line > 0 && placed.Column > 0, err)
				continue
			}
			if name == ProjectFile {
				project.top = s
			}
			s.ignores("art/old/a.glb", false)
			settings, err := project.Settings("art/a.glb", profile.Desktop())
			require.NoError(t, err)
			require.Len(t, settings.Parts, len(s.parts))
			for _, remap := range settings.Remaps {
				if !strings.ContainsFunc(remap.Name, func(r rune) bool { return r > '~' || r == 'K' || r == ';' || r == '`' }) { // so it is as written
					line, column := texts.Locate([]byte(text), remap.Name)
					require.Equal(t, [2]int{line, column}, [2]int{remap.Line, remap.Column})
				}
				require.Positive(t, remap.Line)
			}
		}
	})
}

func TestManyMentionsAreEachPlaced(t *testing.T) {
	const many = 20000
	var text strings.Builder
	for i := range many {
		fmt.Fprintf(&text, "(remap \"é%05d\" \"a\") (part \"mesh/%05d\")\r\n", i, i)
	}
	settings, err := treeOf(map[string]string{"a.glb.meta": text.String()}).Settings("a.glb", profile.Desktop())
	require.NoError(t, err)
	require.Equal(t, convert.Mention{File: "a.glb.meta", Line: many, Column: 8, Required: true}, settings.Remaps[many-1].Mention)
	require.Equal(t, convert.Mention{File: "a.glb.meta", Line: many, Column: 28, Required: true}, settings.Parts[many-1].Mention)
}
