package blender_test

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

func testPoses(s studio) {
	for _, stage := range []string{"transforms", "forest", "modifiers", "instances", "rig", "oddities"} {
		s.run(stage, func(s studio) {
			s.do("stages." + stage + "()")
			s.export().matchesBlender()
			assert.Empty(s, s.problems())
			s.do(`bpy.context.scene.unit_settings.scale_length = 0.25`)
			s.export().matchesBlender()
		})
	}
	s.run("nothing", func(s studio) { assert.Empty(s, s.export().view().Worlds) })
}

func testSharing(s studio) {
	s.do(`stages.modifiers()`)
	assert.ElementsMatch(s, []string{
		"mesh/Shared", "mesh/Shared@Row", "mesh/Shared@Smooth", "mesh/Word", "mesh/Ring", "mesh/Mball",
	}, s.export().labels("Mesh"))

	s.do(`reset(); stages.instances()`)
	g := s.export()
	assert.Equal(s, []string{"prefab/Lamp", "prefab/Room"}, g.labels("Scene"))
	assert.Equal(s, []string{
		"instance/Cubes@1", "mesh/Floor", "mesh/Rock", "mesh/Shade", "mesh/Stand", "mesh/Stud", "mesh/Studded",
	}, g.labels("Mesh"))
}

func testAttributes(s studio) {
	s.do(`stages.attributes()`)
	mesh, err := asset.ReadMesh(s.export().draft("mesh/Sphere"))
	require.NoError(s, err)
	want, level := get[map[string][][]float32](s, `truth.corners("Sphere")`), mesh.Levels[0]
	require.Len(s, mesh.Submeshes, 2)
	distinct := map[string]bool{}
	for i, submesh := range mesh.Submeshes {
		assert.Equal(s, asset.Named("level.blend#material/"+submesh.Slot), submesh.Material)
		require.Len(s, level.Indices[i], len(want[submesh.Slot]))
		for corner, v := range level.Indices[i] {
			var got []float32
			for _, stream := range level.Streams {
				got = append(got, stream.Values[int(v)*stream.Width:][:stream.Width]...)
			}
			require.Len(s, got, 22)
			require.InDeltaSlice(s, want[submesh.Slot][corner], got, 1e-5)
			distinct[fmt.Sprint(got)] = true
		}
	}
	assert.Len(s, level.Positions(), len(distinct), "equal corners are one vertex")

	s.do(`reset(); put("Drum", prism("Drum", 7))`)
	tangents := func(all bool) *asset.Stream {
		s.do(`bpy.ops.export_scene.quarry(filepath=root + "/level.pak", all_tangents=args[0])`, all)
		mesh, err = asset.ReadMesh(s.play(s.path("level.pak")).draft("mesh/Drum"))
		require.NoError(s, err)
		return mesh.Levels[0].Stream(asset.Tangent, 0)
	}
	assert.Nil(s, tangents(false))
	for i, t := range raw.Slice[[4]float32](raw.Bytes(tangents(true).Values)) {
		normal := raw.Slice[simd.Vec3](raw.Bytes(mesh.Levels[0].Stream(asset.Normal, 0).Values))[i]
		assert.InDelta(s, 1, simd.Vec3{X: t[0], Y: t[1], Z: t[2]}.Cross(normal).Length(), 1e-4, "on faces of seven sides too")
	}
}

func testActions(s studio) {
	s.do(`stages.rig()`)
	g := s.export()
	player, err := g.db.Animator().Player(g.top)
	require.NoError(s, err)
	require.Equal(s, []string{"Flex", "Wave"}, player.Clips())
	for _, clip := range player.Clips() {
		track, err := player.Blend(clip, 1)
		require.NoError(s, err)
		track.SetLoop(false)
		assert.InDelta(s, 10.0/24, track.Duration(), 1e-6)
	}
	for frame := 1; frame <= 11; frame++ {
		s.do(`bpy.context.scene.frame_set(args[0])`, frame)
		for _, track := range player.Tracks(nil) {
			track.Seek(float32(frame-1) / 24)
		}
		g.db.Update()
		g.matchesBlender()
	}

	s.do(`
		animation = objects("Rig").animation_data
		animation.action.use_fake_user, animation.action = True, None
		key(objects("Rig").pose.bones["Lower"], "location", (0, 0, 0), (0, 1, 0))
		animation.action.name = "Reach"
		animation.nla_tracks.new().strips.new("Reach", 1, animation.action)
		animation.action = None`)
	all := []string{"animation/Flex", "animation/Reach", "animation/Wave"}
	assert.Equal(s, all, s.export().labels("Animation"))

	assert.Equal(s, "META", get[string](s, `
		objects("Rig").select_set(True)
		window = bpy.context.window_manager.windows[0]
		with bpy.context.temp_override(window=window, area=change(window.screen.areas[0], type="NLA_EDITOR")):
		    bpy.ops.nla.select_all(action="SELECT")
		    bpy.ops.nla.meta_add()
		animation.nla_tracks[0].strips[0].type`))
	assert.Equal(s, all, s.export().labels("Animation"))
}

func testMaterials(s studio) {
	s.do(`stages.materials(root)`)
	g := s.export()
	assert.Empty(s, s.problems())
	plain := asset.MaterialType.Record(g.draft("material/Plain"))
	assert.Equal(s, [4]float32{0.1, 0.2, 0.3, 0.6}, plain.BaseColor)
	assert.Equal(s, [3]float32{0.5, 0.25, 0}, plain.Emissive)
	assert.Equal(s, []float32{0.7, 0.3, 1.25, 3, 0.4, 0.2, 1}, []float32{
		plain.Metallic, plain.Roughness, plain.IOR, plain.EmissiveStrength, plain.Clearcoat, plain.Transmission, plain.Specular,
	})
	assert.Equal(s, asset.Blend, plain.Alpha)
	assert.Zero(s, plain.Flags)

	for _, want := range []struct {
		material string
		slot     asset.TextureSlot
		texture  string
		flags    asset.TextureFlags
		pixels   []byte
	}{
		{"Printed", asset.BaseColorMap, "print.png", asset.SRGB, []byte{255, 0, 0, 255, 10, 20, 30, 40}},
		{"Packed", asset.MetallicRoughnessMap, "packed.png", 0, []byte{1, 2, 3, 255}},
		{"Generated", asset.BaseColorMap, "Fill", asset.SRGB, []byte{0, 255, 0, 255}},
		{"Generated", asset.EmissiveMap, "Bright", 0, raw.Bytes([]float32{4, 2, 0.5, 1})},
	} {
		material, texture := g.draft("material/"+want.material), g.draft("texture/"+want.texture)
		assert.Equal(s, texture.Dep(), binding(s, material, want.slot).Texture.In(material.Deps))
		assert.Equal(s, want.flags, asset.TextureType.Record(texture).Flags, want.texture)
		assert.Equal(s, want.pixels, texture.Parts[0], want.texture)
	}

	ramp := get[[]byte](s, `
		paint(change(bpy.data.images["Fill"], generated_height=256), *[(i, i, i, i) for i in range(256)])
		[i for i in range(256) for _ in range(4)]`)
	assert.Equal(s, ramp, s.export().draft("texture/Fill").Parts[0], "every byte is exact")

	b := binding(s, g.draft("material/Printed"), asset.BaseColorMap)
	assert.Equal(s, asset.Sampler{WrapU: asset.Clamp, WrapV: asset.Clamp, Filter: asset.MagnifyNearest | asset.MinifyNearest}, b.Sampler)
	mapped := get[[2]float64](s, `
		from mathutils import Euler, Matrix, Vector
		(Matrix.LocRotScale((0.25, 0.1, 0), Euler((0, 0, 0.5)), (2, 4, 1)) @ Vector((0.3, 0.2, 0)))[:2]`)
	sin, cos := math.Sincos(float64(b.Rotation))
	u, v := 0.3*float64(b.Scale[0]), (1-0.2)*float64(b.Scale[1])
	assert.InDeltaSlice(s, []float64{mapped[0], 1 - mapped[1]},
		[]float64{float64(b.Offset[0]) + cos*u + sin*v, float64(b.Offset[1]) - sin*u + cos*v}, 1e-5)

	repainted := slices.Collect(g.db.Scene().Children(g.node("Repainted")))[0]
	assert.Equal(s, g.part("mesh/Plain"), db.Get(g.db, asset.MeshInstanceType, repainted).Mesh)
	assert.Equal(s, g.part("material/Printed"), g.db.Scene().Material(repainted, 0))
}

func binding(s studio, material *asset.Draft, slot asset.TextureSlot) asset.TextureBinding {
	bindings := asset.MaterialType.Record(material).Textures.In(material.Tables)
	i := slices.IndexFunc(bindings, func(b asset.TextureBinding) bool { return b.Slot == slot })
	require.GreaterOrEqual(s, i, 0, "%s has no %v map", material.Name, slot)
	return bindings[i]
}

// testFurniture also has quarry build take the pak, and fetch what that refers to.
func testFurniture(s studio) {
	s.write("quarry.project", "")
	s.write("scripts/guard.lua", "return 1")
	s.write("props/crate.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
	s.write("props/set.prefab", `(prefab (transform "a") (transform "b" (transform "c")))`)
	s.write("oak.material", "(material (roughness 0.5))")
	s.write("oak.material.meta", `(meta (id "0b9e7d52-3c1a-4f6e-9a77-5d2c8e41f0aa"))`)
	s.write("levels/hall.blend", "")
	s.do(`
		stages.furniture()
		save(root + "/levels/hall.blend")
		bpy.ops.export_scene.quarry(filepath="//hall.pak")`)
	assert.Empty(s, s.problems())
	_, err := cook.Build(s.Context(), s.path("game.pak"), []string{s.path("levels/hall.pak")}, cook.Options{})
	require.NoError(s, err)
	g := s.play(s.path("game.pak"))
	require.Equal(s, "levels/hall.blend", g.scene)

	eye, plan := asset.CameraType.Record(g.draft("camera/Eye")), asset.CameraType.Record(g.draft("camera/Plan"))
	assert.InDeltaSlice(s, []float64{22.8952, 16.0 / 9, 0.5, 200}, []float32{eye.FieldOfView, eye.Aspect, eye.Near, eye.Far}, 1e-4)
	assert.Equal(s, asset.Orthographic, plan.Projection)
	assert.InDelta(s, 4.5, plan.HalfHeight, 1e-6)
	assert.Equal(s, &asset.Light{Kind: asset.DirectionalLight, Color: [3]float32{1, 0.5, 0.25}, Intensity: 1366},
		asset.LightType.Record(g.draft("light/Sun")))
	spot := asset.LightType.Record(g.draft("light/Spot"))
	assert.Equal(s, asset.SpotLight, spot.Kind)
	assert.InDeltaSlice(s, []float64{6830 / (4 * math.Pi), 36, 45}, []float32{spot.Intensity, spot.InnerCone, spot.OuterCone}, 1e-3)

	for name, want := range map[string]asset.Collider{
		"BOX":         {Shape: asset.BoxCollider, Extent: simd.Vec3{X: 1, Y: 3, Z: 2}},
		"SPHERE":      {Shape: asset.SphereCollider, Radius: 3},
		"CAPSULE":     {Shape: asset.CapsuleCollider, Radius: 2, HalfHeight: 1},
		"CYLINDER":    {Shape: asset.HullCollider, VertexCount: 48, TriangleCount: 92, Vertices: 1, Indices: 2},
		"CONVEX_HULL": {Shape: asset.HullCollider, VertexCount: 8, TriangleCount: 12, Vertices: 1, Indices: 2},
		"MESH":        {Shape: asset.MeshCollider, VertexCount: 8, TriangleCount: 12, Vertices: 1, Indices: 2},
	} {
		want.Material = 1
		assert.Equal(s, &want, asset.ColliderType.Record(g.draft("collider/"+name)), name)
		assert.Contains(s, slices.Collect(g.db.Scene().Children(g.node(name))), g.part("collider/"+name))
	}
	assert.Equal(s, &asset.PhysicsMaterial{StaticFriction: 0.25, DynamicFriction: 0.25, Restitution: 0.75, Density: 2},
		asset.PhysicsMaterialType.Record(g.draft("physics-material/BOX")))
	assert.Equal(s, asset.Props{{Name: "mass", Value: 96.0}, {Name: "motion", Value: "static"}}, g.draft("collider/MESH").Props)

	graph, guard := g.db.Scene(), g.node(`Guard "é"`)
	assert.Equal(s, []string{"enemy", "slow"}, graph.Tags(guard))
	assert.Equal(s, asset.Props{
		{Name: "bag.gold", Value: int64(3)}, {Name: "health", Value: int64(40)}, {Name: "path", Value: []float64{1, 2}},
		{Name: "says", Value: "<hi>\n"}, {Name: "speed", Value: 1.5},
	}, graph.Props(guard))
	assert.Equal(s, "scripts/guard.lua", g.db.Identify(slices.Collect(graph.Children(guard))[0]).Name)
	assert.ElementsMatch(s, [][3]float32{{0, 7, 0}, {1, 7, 0}, {0, 8, 0}}, g.view().Surfaces["Proxy"].Points)
	assert.Contains(s, slices.Collect(graph.Ancestors(g.node("c"))), g.node("Piece"))
	_, err = graph.Find(g.top, "a")
	assert.Error(s, err, "only the one subtree is spawned")
	assert.Equal(s, "0b9e7d52-3c1a-4f6e-9a77-5d2c8e41f0aa", g.draft("mesh/Wall").Deps[0].ID.String())
}

// testCorpus imports models from $QUARRY_CORPUS: a sample, or all if $QUARRY_CORPUS_ALL is set.
func testCorpus(s studio) {
	corpus := os.Getenv("QUARRY_CORPUS")
	if corpus == "" {
		s.Skip("QUARRY_CORPUS is not set")
	}
	var models []string
	require.NoError(s, fs.WalkDir(os.DirFS(corpus), ".", func(name string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".glb", ".gltf", ".fbx", ".obj"}, strings.ToLower(path.Ext(name))) {
			models = append(models, name)
		}
		return err
	}))
	step := 12
	if os.Getenv("QUARRY_CORPUS_ALL") != "" {
		step = 1
	}
	compared := 0
	for some := range slices.Chunk(models, step) {
		s.run(some[0], func(s studio) {
			if !get[bool](s, `stages.imported(args[0])`, filepath.Join(corpus, some[0])) {
				s.Skip("Blender imports nothing from it")
			}
			s.export().matchesBlender()
			compared++
		})
	}
	s.Logf("%d of %d models were compared", compared, len(models))
	assert.NotZero(s, compared)
}
