package names

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/internal/testenv"
)

func TestFold(t *testing.T) {
	for name, want := range map[string]string{
		`Models\.\x\..\Table.GLB#mesh/Top`: "models/table.glb#mesh/Top",
		"Straße/ẞ.png":                     "strasse/ss.png",
		"ΟΔΟΣ/οδος":                        "οδοσ/οδοσ",
		"İIı":                              "i\u0307iı",
		"CAFE\u0301.glb#node/E\u0301":      "caf\u00e9.glb#node/\u00c9",
		"\ufb01\u212a\u212b":               "fik\u00e5",
		"\u13a0\uab70\u13f8":               "\u13a0\u13a0\u13f0", // Cherokee folds to upper case
	} {
		require.Equal(t, want, Fold(name))
		require.Equal(t, want, Fold(want))
	}
}

// Blender's add-on derives the same IDs in Python.
func TestFoldMatchesPythonOnEveryLetter(t *testing.T) {
	out, err := exec.Command(testenv.Tool(t, "python3"), "testdata/folds.py").Output()
	require.NoError(t, err)
	var folds, wrong [][2]string
	require.NoError(t, json.Unmarshal(out, &folds))
	require.Greater(t, len(folds), 10_000)
	for _, fold := range folds {
		if FoldPath(fold[0]) != fold[1] {
			wrong = append(wrong, fold)
		}
	}
	require.Empty(t, wrong)
}

func TestSplit(t *testing.T) {
	for _, want := range [][2]string{
		{"a.glb", "mesh/Top"}, {"a.glb", "node/x.y#mesh/z"}, {"take #2.glb", "node/A"}, {"a.b#1.glb", "physics-material/"},
		{"c#sharp/a.cs", ""}, {"v1.0/c#sharp/a.cs", ""}, {"a.glb#Mesh/Top", ""}, {"a.glb#mesh", ""}, {"", ""},
	} {
		file, label := Split(Join(want[0], want[1]))
		require.Equal(t, want, [2]string{file, label})
	}
}

func TestFolderPrefix(t *testing.T) {
	for folder, want := range map[string]string{"": "", ".": "", "/": "", `Art\Maps\`: "art/maps/"} {
		require.Equal(t, want, FolderPrefix(folder))
	}
}

func TestPrintable(t *testing.T) {
	for s, want := range map[string]string{"a é.png": "a é.png", "a\x1b[2J": `"a\x1b[2J"`, "\xff": `"\xff"`, "a\u202e": `"a\u202e"`} {
		require.Equal(t, want, Printable(s))
	}
}

func TestLabelsAreDistinctAndStable(t *testing.T) {
	name := rapid.SampledFrom([]string{"", "unnamed", "A", "A.2", "A.3", "A.2.2", "\u00e9", "e\u0301"})
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOf(name).Draw(t, "items")
		labels := Labels("mesh", items)
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(labels))), len(items))
		require.Equal(t, labels, Labels("mesh", append([]string{"New"}, items...))[1:])
	})
}
