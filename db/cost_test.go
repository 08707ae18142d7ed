package db_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/profile"
)

// The bytes of each level of a grid: 12 for a vertex, and 6 for a triangle.
const fineGrid, middleGrid, coarseGrid = 12*33*33 + 6*2048, 12*17*17 + 6*512, 12*9*9 + 6*128

func TestCostsOfEachLevel(t *testing.T) {
	f := fixtureOf(t, grid(t, "a.mesh", 0), noise("a.png", 4, 1), note("a.txt", "hello"))
	mesh := func(vertices, triangles, bytes int64) db.Cost {
		return db.Cost{Vertices: vertices, Triangles: triangles, GPUBytes: bytes, DownloadBytes: bytes}
	}
	texture := func(bytes int64) db.Cost { return db.Cost{GPUBytes: bytes, TextureBytes: bytes, DownloadBytes: bytes} }
	require.Equal(t, []db.Cost{
		mesh(33*33, 2048, fineGrid+middleGrid+coarseGrid), mesh(17*17, 512, middleGrid+coarseGrid), mesh(9*9, 128, coarseGrid),
	}, f.Costs(f.find("a.mesh")))
	require.Equal(t, []db.Cost{texture(64 + 16 + 4), texture(16 + 4), texture(4)}, f.Costs(f.find("a.png")))
	require.Equal(t, []db.Cost{{CPUBytes: 5, DownloadBytes: 5}}, f.Costs(f.find("a.txt")))
	require.Empty(t, f.Costs(0))
	require.Zero(t, f.Metrics().BytesRead)
}

func TestShaderScores(t *testing.T) {
	shader, record := asset.ShaderType.New()
	record.Language, record.Code = asset.GLSL, shader.AddPart(make([]byte, 2049))
	f := fixtureOf(t, noise("a.png", 1, 1), shader.As(asset.Named("a.frag")))
	require.EqualValues(t, 3, f.Costs(f.find("a.frag"))[0].Shader)
	const maps = `(texture base-color "a.png") (texture normal "a.png")`
	for settings, want := range map[string]int64{
		"": 4, "(unlit) (clearcoat 1)": 1, maps: 7, maps + "(alpha mask)": 8, maps + "(alpha blend)": 14, `(shader "a.frag")`: 7,
		"(sheen-color 1 0 0)": 6, "(anisotropy 1)": 6, "(diffuse-transmission 1)": 6, "(clearcoat 1)": 7, "(iridescence 1)": 8,
		"(transmission 1)": 10, "(transmission 1) (dispersion 1)": 16, "(dispersion 1)": 4,
	} {
		h, err := f.Create(dbtest.Text(t, "a.material", "(material "+settings+")")[0])
		f.must(err)
		require.Equal(t, []db.Cost{{Shader: want}}, f.Costs(h), settings)
		f.Release(h)
	}
}

func collider(name string, shape asset.ColliderShape, vertices, triangles int) *asset.Draft {
	d, c := asset.ColliderType.New()
	c.Shape, c.VertexCount, c.TriangleCount = shape, uint32(vertices), uint32(triangles)
	if vertices > 0 {
		c.Vertices, c.Indices = d.AddPart(make([]byte, 12*vertices)), d.AddPart(make([]byte, 12*triangles))
	}
	return d.As(asset.Named(name))
}

func TestColliderScores(t *testing.T) {
	f := fixtureOf(t,
		collider("sphere", asset.SphereCollider, 0, 0), collider("capsule", asset.CapsuleCollider, 0, 0), collider("box", asset.BoxCollider, 0, 0),
		collider("hull", asset.HullCollider, 9, 14), collider("mesh", asset.MeshCollider, 9, 101))
	for name, want := range map[string]int64{"sphere": 1, "capsule": 2, "box": 3, "hull": 7, "mesh": 42} {
		require.Equal(t, want, f.Costs(f.find(name))[0].Collider, name)
	}
}

func TestABillCountsWorkForEachUseAndMemoryOnce(t *testing.T) {
	drafts := append(gallery(t, 2, 4), noise("twin.png", 4, 0), collider("a.collider", asset.HullCollider, 4, 1))
	drafts = append(drafts, dbtest.Text(t, "twin.material", `(material (unlit) (texture base-color "twin.png"))`)...)
	f := fixtureOf(t, append(drafts, dbtest.Text(t, "level.scene", `(scene
		(transform "a" (prefab "gallery.scene") (collider "a.collider"))
		(transform "b" (mesh "0.mesh"))
		(transform "c" (mesh "0.mesh" (material "twin.material")))
		(transform "d" (hidden) (transform "e" (mesh "1.mesh") (collider "a.collider"))))`)...)...)
	f.SetStreaming(false)
	root := dbtest.Spawn(t, f.DB, "level.scene")
	bill, items := f.Bill(root, db.Detail{}), map[string]db.BillItem{}
	for _, item := range bill.Items {
		items[f.Identify(item.Asset).Name] = item
	}
	require.Len(t, items, len(drafts)+2, "with the level and the default material")
	require.Equal(t, []int{3, 1, 1, 2}, []int{items["0.mesh"].Uses, items["1.mesh"].Uses, items[""].Uses, items["a.collider"].Uses})
	require.Zero(t, items["twin.png"].Cost)

	const indices = 6 * (2048 + 512 + 128) // which the two meshes share in the pak
	onGPU := int64(2*(fineGrid+middleGrid+coarseGrid) + 2*84)
	onCPU := 12*5 + items["level.scene"].CPUBytes + items["gallery.scene"].CPUBytes
	require.Equal(t, db.Cost{
		Vertices: 4 * 33 * 33, Triangles: 4 * 2048, Shader: 5 + 5 + 4 + 2, Collider: 2 * 5,
		GPUBytes: onGPU, TextureBytes: 2 * 84, CPUBytes: onCPU, DownloadBytes: onGPU - indices + onCPU,
	}, bill.Cost)

	coarse := f.Bill(root, db.Detail{Mesh: 9, Texture: 1})
	require.Equal(t, []int64{4 * 128, 2*coarseGrid + 2*20}, []int64{coarse.Triangles, coarse.GPUBytes})
	require.EqualValues(t, 2048, f.Bill(dbtest.Node(t, f.DB, root, "b"), db.Detail{}).Triangles)
	require.Zero(t, f.Bill(0, db.Detail{}))

	f.SetStreaming(true)
	f.settle()
	if !onWasm { // where parts are copied to blocks, whose sizes are rounded up
		require.Equal(t, f.Metrics().Bytes, bill.DownloadBytes, "which is what loading it brings in")
	}
}

func TestCostsAreThoseOfTheDevice(t *testing.T) {
	grey := asset.TextureType.Draft(asset.Texture{Width: 8, Height: 8, Layers: 1, Mips: 1, Format: asset.R8})
	grey.AddPart(make([]byte, 64))
	s := newStage(t, openFake, append(gallery(t, 2, 16), grey.As(asset.Named("grey.png")))...)
	device := s.card.Reader.(*gputest.Device)
	device.Lacks = func(spec gpu.TextureSpec) bool { return spec.Format == asset.R8 }
	s.acquire("grey.png")
	s.run()
	require.EqualValues(t, 256, s.Costs(s.find("grey.png"))[0].GPUBytes, "as RGBA8")

	before, root := device.Bytes, dbtest.Spawn(t, s.DB, "gallery.scene")
	medium := db.Detail{Texture: 1}
	require.False(t, s.Bill(root, medium).OnGPU)
	s.SetProfile(profile.Budget{Quality: profile.MediumQuality})
	s.run()
	costs := s.Costs(s.find("0.png"))
	require.Equal(t, []bool{false, true, false, true}, []bool{costs[0].OnGPU, costs[1].OnGPU, s.Bill(root, db.Detail{}).OnGPU, s.Bill(root, medium).OnGPU})
	require.Equal(t, device.Bytes-before, s.Bill(root, medium).GPUBytes)
	require.Equal(t, s.gpu.Stats().Triangles, s.Bill(root, medium).Triangles)
}
