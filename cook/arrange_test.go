package cook_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

func TestAPartBringsOnlyWhatItReaches(t *testing.T) {
	f := files{"table.gltf": model("grain.png"), "grain.png": picture(1), "a.material": `(material (texture normal "embedded.gltf#texture/Grain"))`, "embedded.gltf": table}
	require.Equal(t, []string{"a.material", "embedded.gltf#texture/Grain"}, f.build(t, cook.Options{}, "a.material").names())

	f["a.scene"] = `(scene (transform (mesh "table.gltf#mesh/Top")))`
	b := f.build(t, cook.Options{}, "a.scene")
	require.Equal(t, []string{"a.scene", "grain.png", "table.gltf#material/Wood", "table.gltf#mesh/Top"}, b.names())
	require.Equal(t, 4, b.Assets)
	require.Contains(t, f.build(t, cook.Options{}, "a.scene", "table.gltf").names(), "table.gltf")
}

func TestALevelsDataLiesTogetherInLoadOrder(t *testing.T) {
	b := files{
		"a.lua": "a()", "b.lua": "b()", "copy.lua": "z()", "loose.lua": "loose()", "z.lua": "z()", "z.png": picture(1),
		"m.material": `(material (texture base-color "z.png"))`, "t.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\no T\nf 1 2 3\n",
		"one.scene": `(scene (script "z.lua") (transform (mesh "t.obj#mesh/T" (material "m.material"))) (transform (script "b.lua")))`,
		"two.scene": `(scene (script "z.lua") (script "a.lua"))`,
	}.build(t, cook.Options{})
	offset := func(name string) int64 { return b.entry(name).Parts()[0].Offset }
	order := []string{"z.lua", "t.obj#mesh/T", "z.png", "b.lua", "a.lua", "loose.lua"}
	require.Equal(t, order, slices.SortedFunc(slices.Values(order), func(a, b string) int { return cmp.Compare(offset(a), offset(b)) }))
	require.Equal(t, offset("z.lua"), offset("copy.lua"))
}
