package gltf_test

import (
	"encoding/json"
	"maps"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// outline returns "parent/name" for each node of a scene.
func outline(s *asset.SceneData) (rows []string) {
	for _, n := range s.Nodes[1:] {
		rows = append(rows, s.Nodes[n.Parent].Name+"/"+n.Name)
	}
	return rows
}

func family() *model {
	m := newModel()
	m.doc["nodes"] = list{
		object{"name": "b", "children": list{4}}, object{"name": "c"}, object{"name": "a", "children": list{1, 0}},
		object{"name": "e"}, object{"name": "d"},
	}
	return m
}

func TestWhichNodesASceneHas(t *testing.T) {
	for name, c := range map[string]struct {
		roots list
		want  []string
	}{
		"no scene":               {nil, []string{"/a", "a/c", "a/b", "b/d", "/e"}},
		"an empty scene":         {list{}, nil},
		"roots in order":         {list{3, 2}, []string{"/e", "/a", "a/c", "a/b", "b/d"}},
		"a root with a parent":   {list{0}, []string{"/b", "b/d"}},
		"a root under another":   {list{4, 2, 1}, []string{"/a", "a/c", "a/b", "b/d"}},
		"a root that is doubled": {list{3, 3}, []string{"/e"}},
	} {
		m := family()
		if c.roots != nil {
			m.add("scenes", object{"nodes": c.roots})
		}
		assert.Equal(t, c.want, outline(m.load(t).scene()), name)
	}
}

func TestOtherScenesAreParts(t *testing.T) {
	m := family()
	m.add("scenes", object{"name": "Menu", "nodes": list{3}, "extras": object{"music": "calm"}})
	m.doc["scene"] = m.add("scenes", object{"name": "Level", "nodes": list{1, 3}, "extras": object{"music": "loud"}})
	l := m.load(t)
	assert.Equal(t, file, l.Drafts[0].Name)
	assert.Equal(t, []string{"/c", "/e"}, outline(l.scene()))
	assert.Equal(t, []string{"/e"}, outline(must(asset.ReadScene(l.part("scene/Menu")))))
	assert.Equal(t, "loud", l.Drafts[0].Props.Get("music"))
	assert.Equal(t, "calm", l.part("scene/Menu").Props.Get("music"))
}

func TestNamesAndKeys(t *testing.T) {
	l := everything().load(t)
	var got []string
	for _, d := range l.Drafts[1:] {
		got = append(got, d.Name[len(file):])
	}
	assert.ElementsMatch(t, []string{
		"#texture/Café", "#material/Café", "#mesh/Tri", "#camera/Bone", "#light/Bone", "#skin/Tri", "#animation/unnamed",
	}, got)

	m := newModel()
	m.doc["nodes"] = list{object{"name": "Door"}, object{}, object{"name": "Door"}}
	s := m.load(t).scene()
	assert.Equal(t, []string{"/Door", "/", "/Door"}, outline(s))
	for i, label := range []string{"node/Door", "node/unnamed", "node/Door.2"} {
		assert.Equal(t, asset.KeyOf(label), s.Nodes[i+1].Key)
	}
}

func TestTransforms(t *testing.T) {
	m := newModel()
	idle := simd.Identity().Affine().Mat4()
	m.add("nodes", object{"translation": list{1, 2, 3}, "rotation": list{0, 2, 0, 0}, "scale": list{0, 0, 0}, "matrix": idle})
	m.add("nodes", object{"extensions": object{"KHR_node_visibility": object{"visible": false}}})
	s := m.load(t).scene()
	assert.Equal(t, simd.Transform{Position: simd.Vec3{X: 1, Y: 2, Z: 3}, Rotation: simd.Quat{Y: 1}}, s.Nodes[1].Local)
	assert.Equal(t, simd.Identity(), s.Nodes[2].Local)
	assert.Equal(t, []asset.NodeFlags{0, asset.Hidden}, []asset.NodeFlags{s.Nodes[1].Flags, s.Nodes[2].Flags})

	for name, matrix := range map[string]simd.Mat4{
		"turned":   {0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1},
		"mirrored": {-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
		"sheared":  {1, 0, 0, 0, 0.5, 1, 0, 0, 0, 2, 1, 0, 1, 2, 3, 1},
	} {
		m.doc["nodes"] = list{object{"matrix": matrix, "children": list{1}}, object{}}
		all := worlds(m.load(t).scene())
		got := all[len(all)-1].Mat4()
		assert.InDeltaSlice(t, matrix[:], got[:], 1e-5, name)
	}
}

func TestGPUInstancesAreChildren(t *testing.T) {
	m := triangle()
	maps.Copy(m.at("nodes", 0), object{
		"children": list{m.add("nodes", object{"name": "Sign"})},
		"extensions": object{"EXT_mesh_gpu_instancing": object{"attributes": object{
			"TRANSLATION": m.accessor("VEC3", []float32{1, 2, 3, 4, 5, 6}),
			"ROTATION":    m.accessor("VEC4", []int16{0, 0, 0, 32767, 0, -30000, 0, 0}, normalized),
			"SCALE":       m.accessor("VEC3", []float32{1, 1, 1, 2, 2, 2}),
		}}},
	})
	l := m.load(t)
	s := l.scene()
	require.Equal(t, []string{"/Tri", "Tri/", "Tri/", "Tri/Sign"}, outline(s))
	assert.Empty(t, s.Nodes[1].Assets)
	assert.Equal(t, simd.At(1, 2, 3), s.Nodes[2].Local)
	assert.Equal(t, simd.Transform{
		Position: simd.Vec3{X: 4, Y: 5, Z: 6}, Rotation: simd.Quat{Y: -1}, Scale: simd.Vec3{X: 2, Y: 2, Z: 2},
	}, s.Nodes[3].Local)
	for _, n := range s.Nodes[2:4] {
		assert.Equal(t, []asset.Attachment{{Asset: l.dep("mesh/Tri")}}, n.Assets)
	}
}

func TestExtras(t *testing.T) {
	m := triangle()
	m.at("nodes", 0)["extras"] = json.RawMessage(`{"id": 9007199254740993, "speed": 2.0, "boss": true, "nothing": null,
		"loot": {"gold": {"most": 5}, "odds": [1, 0.5]}, "tags": ["a", {"b": false}]}`)
	m.add("materials", object{"name": "Oak", "extras": "rough"})
	l := m.load(t)
	assert.Equal(t, asset.Props{
		{Name: "boss", Value: true}, {Name: "id", Value: int64(9007199254740993)},
		{Name: "loot.gold.most", Value: int64(5)}, {Name: "loot.odds", Value: []float64{1, 0.5}},
		{Name: "speed", Value: 2.0}, {Name: "tags.0", Value: "a"}, {Name: "tags.1.b", Value: false},
	}, l.scene().Nodes[1].Details.Props)
	assert.Equal(t, asset.Props{{Name: "extras", Value: "rough"}}, l.part("material/Oak").Props)
}

func TestCamerasAndLights(t *testing.T) {
	m := newModel()
	m.add("cameras", object{"name": "Eye", "type": "perspective", "perspective": object{"yfov": math.Pi / 3, "znear": 0.5}})
	m.add("cameras", object{"name": "Map", "type": "orthographic", "orthographic": object{"xmag": 6, "ymag": 3, "znear": 0, "zfar": 9}})
	m.doc["extensions"] = object{"KHR_lights_punctual": object{"lights": list{
		object{"name": "Sun", "type": "directional"},
		object{"name": "Torch", "type": "spot", "color": list{1, 0.5, 0}, "intensity": 40, "range": 7, "spot": object{"innerConeAngle": math.Pi / 6}},
	}}}
	m.add("nodes", object{"camera": 1, "extensions": object{"KHR_lights_punctual": object{"light": 1}}})
	l := m.load(t)
	for label, want := range map[string]*asset.Draft{
		"camera/Eye": asset.CameraType.Draft(asset.Camera{FieldOfView: 60, Near: 0.5}),
		"camera/Map": asset.CameraType.Draft(asset.Camera{Projection: asset.Orthographic, HalfHeight: 3, Aspect: 2, Far: 9}),
		"light/Sun":  asset.LightType.Draft(asset.Light{Kind: asset.DirectionalLight, Color: [3]float32{1, 1, 1}, Intensity: 1}),
		"light/Torch": asset.LightType.Draft(asset.Light{
			Kind: asset.SpotLight, Color: [3]float32{1, 0.5, 0}, Intensity: 40, Range: 7, InnerCone: 30, OuterCone: 45,
		}),
	} {
		assert.Equal(t, want.Record, l.part(label).Record, label)
	}
	assert.Equal(t, []asset.Attachment{{Asset: l.dep("camera/Map")}, {Asset: l.dep("light/Torch")}}, l.scene().Nodes[1].Assets)
}

// tree returns count nodes of one name, each with the given number of children.
func tree(count, children int) *model {
	m := newModel()
	for i := range count {
		n := object{"name": "Node", "translation": list{1, 0, 0}}
		var below list
		for child := i*children + 1; child <= (i+1)*children && child < count; child++ {
			below = append(below, child)
		}
		if below != nil {
			n["children"] = below
		}
		m.add("nodes", n)
	}
	return m
}

func TestTheDeepestHierarchy(t *testing.T) {
	t.Parallel()
	const depth = 1 << 16
	all := worlds(tree(depth, 1).load(t).scene())
	assert.Equal(t, simd.Vec3{X: depth}, all[depth].Column(3))
}
